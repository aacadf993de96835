//! Verdicts: who may record one, what it holds for, and when a writer has had too many.

use anyhow::{Result, ensure};
use shepherd_policy::{Actor, Refusable, Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::runs::{Review, ReviewVerdict, RunState};
use shepherd_project::ledger::{Subject, Timestamp};

use crate::runs::content::{self, Content, within};
use crate::runs::plan::Plan;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::verdict::{ReviewStatus, verdict_on};

const REDOS_ALLOWED: usize = 3;
const MAX_FINDINGS_BYTES: usize = 16 << 10;

impl Run<'_> {
    /// Records the verdict of the critic or auditor that runs this command.
    pub fn record_review(&mut self, passes: bool, findings: Option<String>) -> Refusable<Review> {
        let refuse = |reason: &str, remedy: &str| {
            Err(Refusal::new(Rule::ReviewerOnly, "a verdict", reason, remedy).into())
        };
        let Some(child) = self.calling_child()? else {
            return refuse(
                "only a critic or auditor that was dispatched for a subject records one",
                "Dispatch the one that `shepherd run next` gives. The user can do without it: \
                 `shepherd review waive SUBJECT`, in a terminal.",
            );
        };
        let grant = &child.grant;
        let subject = grant.review.clone().filter(|subject| {
            child.holds() && grant.run.as_deref() == Some(self.name()) && grant.reviews(subject)
        });
        let Some(subject) = subject else {
            return refuse(
                "you were not dispatched to review anything in this run",
                "Give your findings in your reply.",
            );
        };
        let content = self.settled_content(&self.plan()?, &subject)?;
        if self.show(&subject, &content)? {
            return Err(Refusal::new(
                Rule::ReviewIsTiedToContent,
                format_args!("a verdict on {}", subject.in_words()),
                "it has changed since you were dispatched",
                "Read it as it is now, then record your verdict again.",
            )
            .into());
        }
        let report = grant.scope.as_ref().and_then(|scope| scope.single_path());
        let report = report.filter(|path| grant.tree.join(path).exists()).map(String::from);
        let verdict = if passes { ReviewVerdict::Pass } else { ReviewVerdict::Redo };
        Ok(self.add_review(&subject, content, (verdict, findings, report), child.actor())?)
    }

    /// Records that the user does without the review of `subject`, as it is now.
    pub fn waive_review(&mut self, subject: &str, reason: Option<String>) -> Refusable<Review> {
        let subject = Subject::parse(subject);
        let content = self.settled_content(&self.plan()?, &subject)?;
        let by = self.project.caller()?;
        Ok(self.add_review(&subject, content, (ReviewVerdict::Waived, reason, None), by)?)
    }

    fn add_review(
        &mut self,
        subject: &Subject,
        content: Content,
        (verdict, findings, report): (ReviewVerdict, Option<String>, Option<String>),
        by: Actor,
    ) -> Result<Review> {
        ensure!(
            findings.as_ref().is_none_or(|text| text.len() <= MAX_FINDINGS_BYTES),
            "the text is over {MAX_FINDINGS_BYTES} bytes; give the findings that block, in short"
        );
        let mut review = Review {
            subject: subject.clone(),
            verdict,
            content: content.digest,
            by,
            at: Timestamp::now(),
            findings,
            report,
            revokes: false,
        };
        self.project.ledger()?.transaction(|| -> Result<()> {
            self.update(|_, body| {
                // A reviewer's second verdict on the same content replaces their first.
                body.reviews.retain(|old| {
                    (&old.subject, &old.content, &old.by)
                        != (&review.subject, &review.content, &review.by)
                });
                let earlier = body.reviews.iter().rev().filter(|old| old.subject == review.subject);
                let redos =
                    earlier.take_while(|old| old.verdict == ReviewVerdict::Redo && !old.revokes);
                review.revokes = verdict == ReviewVerdict::Redo && redos.count() >= REDOS_ALLOWED;
                body.reviews.push(review.clone());
                if let Some((lane, files)) = content.in_lane {
                    let approved = &mut body.lanes.entry(lane).or_default().approved;
                    match verdict_on(&body.reviews, &review.subject, &review.content) {
                        ReviewStatus::Passed => approved.extend(files),
                        _ => approved.retain(|path, hash| files.get(path) != Some(hash)),
                    }
                }
            })?;
            self.release(|writer| review.revokes && writer.grant.writes(subject))
        })?;
        self.log(&format!("review of {}: {verdict}", subject.in_words()))?;
        Ok(review)
    }

    /// Stores the digest of the content that a reviewer is given, and says whether it has changed.
    pub(crate) fn show(&mut self, subject: &Subject, content: &Content) -> Result<bool> {
        let digest = &content.digest;
        let last = self.update(|_, body| body.shown.insert(subject.to_string(), digest.clone()))?;
        Ok(last.as_ref() != Some(digest))
    }

    /// The content of a subject that nobody is writing.
    pub(crate) fn settled_content(&self, plan: &Plan, subject: &Subject) -> Refusable<Content> {
        if self.live()?.iter().any(|live| live.grant.writes(subject)) {
            return Err(Refusal::new(
                Rule::ReviewIsTiedToContent,
                format_args!("a review of {}", subject.in_words()),
                "its writer is still at work",
                "Wait until the writer has returned.",
            )
            .into());
        }
        self.content(plan, subject)
    }

    fn content(&self, plan: &Plan, subject: &Subject) -> Refusable<Content> {
        let layout = self.layout();
        let in_root = |paths: Vec<String>| {
            let files = content::hashed(self.root.root(), paths)?;
            Ok(Content { digest: content::digest("", &files), in_lane: None })
        };
        let not_now = |reason: String| {
            let what = format!("a review of {}", subject.in_words());
            Err(Refusal::new(Rule::ReviewSubject, what, reason, FOLLOW_NEXT).into())
        };
        match subject {
            Subject::Plan if !plan.exists => not_now(format!("{} is not written", layout.plan())),
            Subject::Plan => {
                let list = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", "--"];
                let (change, seed) = (layout.change(), layout.seed());
                let mut paths =
                    self.root.git().items(list.into_iter().chain([&*change, &*seed]))?;
                paths.retain(|path| self.root.root().join(path).exists());
                in_root(paths)
            }
            Subject::Task(id) => match plan.lane_of(id) {
                Some(lane) => Ok(self.view(plan, &lane.name)?.task_content(id)),
                None => not_now(format!(
                    "the subjects are `plan`, `run`, `lane/NAME` and the ids in {}",
                    layout.plan()
                )),
            },
            Subject::Lane(lane) => Ok(self.view(plan, lane)?.lane_content()),
            Subject::Whole if self.state() != RunState::Closing => {
                not_now(format!("the run is {}, not closing", self.state()))
            }
            Subject::Whole => {
                let mut paths = self.root.git().changed_since(&self.body.base, &[])?;
                paths.retain(|path| {
                    !layout.is_record(path, &plan.items)
                        && plan.items.iter().any(|item| within(&item.scope, path))
                });
                in_root(paths.into_iter().collect())
            }
        }
    }

    /// What the verdicts say of `subject` as it is now.
    pub(crate) fn review_status(&self, plan: &Plan, subject: &Subject) -> Refusable<ReviewStatus> {
        Ok(self.status_of(subject, &self.content(plan, subject)?)?)
    }

    pub(crate) fn status_of(&self, subject: &Subject, content: &Content) -> Result<ReviewStatus> {
        match verdict_on(&self.body.reviews, subject, &content.digest) {
            ReviewStatus::Passed => Ok(ReviewStatus::Passed),
            _ if self.is_revoked(subject)? => Ok(ReviewStatus::Revoked),
            status => Ok(status),
        }
    }

    /// Whether the subject's writer was revoked, and no other has been dispatched since.
    pub(crate) fn is_revoked(&self, subject: &Subject) -> Result<bool> {
        let Some(review) = self.last_review(subject).filter(|review| review.revokes) else {
            return Ok(false);
        };
        let mut since = self.dispatches()?.into_iter().filter(|other| other.created > review.at);
        Ok(!since.any(|other| other.grant.writes(subject)))
    }

    pub(crate) fn last_review(&self, subject: &Subject) -> Option<&Review> {
        self.body.reviews.iter().rfind(|review| review.subject == *subject)
    }
}

/// Refuses to complete a task of an open run until a review has passed its present content.
pub fn require_review(project: &Project, task: &TaskRef) -> Refusable<()> {
    let Some(run) = Run::here(project)?.filter(|run| run.name() == task.change) else {
        return Ok(());
    };
    let (plan, subject) = (run.plan()?, Subject::Task(task.id.clone()));
    // What has landed is the closing review's to judge.
    if plan.done.contains(&task.id) || run.review_status(&plan, &subject)? == ReviewStatus::Passed {
        return Ok(());
    }
    Err(Refusal::new(
        Rule::ReviewBeforeCompletion,
        format_args!("completing {task}"),
        "no auditor has passed the work as it is now",
        FOLLOW_NEXT,
    )
    .into())
}
