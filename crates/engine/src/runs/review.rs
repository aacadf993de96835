//! Verdicts: who may record one, what it holds for, and when a writer has had too many.

use anyhow::{Result, ensure};
use shepherd_policy::{Actor, Refusable, TaskRef, refuse};
use shepherd_project::Project;
use shepherd_project::ledger::ReviewVerdict::{Pass, Redo, Waived};
use shepherd_project::ledger::{Review, ReviewVerdict, RunState, Subject, Timestamp};

use crate::runs::content::{self, Content, within};
use crate::runs::plan::Plan;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::tasks::challenge;

const REDOS_ALLOWED: usize = 3;
const MAX_FINDINGS_BYTES: usize = 16 << 10;

/// What the verdicts so far say of a subject's present content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ReviewStatus {
    Unreviewed,
    Passed,
    Rejected,
    /// It was rejected once too often, and no fresh writer has been sent.
    Revoked,
}

/// A rejection stands until the content changes or the user waives it: asking a second reviewer
/// does not clear it.
fn verdict_on(reviews: &[Review], subject: &Subject, digest: &str) -> ReviewStatus {
    let given = reviews.iter().filter(|it| it.subject == *subject && it.content == digest);
    match Vec::from_iter(given.map(|review| review.verdict)) {
        given if given.is_empty() => ReviewStatus::Unreviewed,
        given if given.contains(&Redo) && !given.contains(&Waived) => ReviewStatus::Rejected,
        _ => ReviewStatus::Passed,
    }
}

impl Run<'_> {
    /// Records the verdict of the critic or auditor that runs this command.
    pub fn record_review(&mut self, passes: bool, findings: Option<String>) -> Refusable<Review> {
        let Some(child) = self.calling_child()? else {
            let reason = "only a critic or auditor that was dispatched for a subject records one";
            let remedy = "Dispatch the one that `shepherd run step` gives. The user can do without \
                it: `shepherd review waive SUBJECT`, in a terminal.";
            refuse!(ReviewerOnly, "a verdict", reason, remedy);
        };
        let grant = &child.grant;
        let subject = grant.review.clone().filter(|subject| {
            child.holds() && grant.run.as_deref() == Some(self.name()) && grant.reviews(subject)
        });
        let Some(subject) = subject else {
            let reason = "you were not dispatched to review anything in this run";
            refuse!(ReviewerOnly, "a verdict", reason, "Give your findings in your reply.");
        };
        let content = self.settled_content(&self.plan()?, &subject)?;
        if self.show(&subject, &content)? {
            let what = format!("a verdict on {}", subject.in_words());
            let remedy = "Read it as it is now, then record your verdict again.";
            refuse!(
                ReviewIsTiedToContent,
                what,
                "it has changed since you were dispatched",
                remedy
            );
        }
        let report = grant.scope.as_ref().and_then(|scope| scope.single_path());
        let report = report.filter(|path| grant.tree.join(path).exists()).map(String::from);
        let verdict = if passes { Pass } else { Redo };
        let review =
            self.add_review(&subject, content, (verdict, findings, report), child.actor())?;
        // An auditor is told of the challenge as it starts, so its pass settles no later one.
        if let (Subject::Task(id), true) = (&subject, passes) {
            let task = self.task_ref(id);
            challenge::accept(&self.project.work_tree(&grant.tree)?, &task, child.created)?;
        }
        Ok(review)
    }

    /// Records that the user does without the review of `subject`, as it is now.
    pub fn waive_review(&mut self, subject: &str, reason: Option<String>) -> Refusable<Review> {
        let subject = Subject::parse(subject);
        let content = self.settled_content(&self.plan()?, &subject)?;
        let by = self.project.caller()?;
        Ok(self.add_review(&subject, content, (Waived, reason, None), by)?)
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
        let terms =
            (*subject == Subject::Plan).then(|| self.plan()).transpose()?.map(|it| it.terms());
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
                let redos = earlier.take_while(|old| old.verdict == Redo && !old.revokes);
                review.revokes = verdict == Redo && redos.count() >= REDOS_ALLOWED;
                body.reviews.push(review.clone());
                let status = verdict_on(&body.reviews, &review.subject, &review.content);
                // A rejection takes back an earlier pass of the same terms.
                if terms.is_some() && status == ReviewStatus::Passed {
                    body.passed_terms = terms;
                } else if terms.is_some() && body.passed_terms == terms {
                    body.passed_terms = Some(String::new());
                }
                if let Some((lane, files)) = content.in_lane {
                    let approved = &mut body.lanes.entry(lane).or_default().approved;
                    match status {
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
            let what = format!("a review of {}", subject.in_words());
            let remedy = "Wait until the writer has returned.";
            refuse!(ReviewIsTiedToContent, what, "its writer is still at work", remedy);
        }
        self.content(plan, subject)
    }

    fn content(&self, plan: &Plan, subject: &Subject) -> Refusable<Content> {
        let layout = self.layout();
        let in_root = |paths| Ok(Content::new("", None, content::hashed(self.root.root(), paths)?));
        let not_now = |reason: String| {
            refuse!(
                ReviewSubject,
                format!("a review of {}", subject.in_words()),
                reason,
                FOLLOW_NEXT
            )
        };
        match subject {
            Subject::Plan if !plan.exists => not_now(format!("{} is not written", layout.plan())),
            Subject::Plan => {
                let list = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", "--"];
                let mut paths =
                    self.root.git().items(list.into_iter().chain([&*layout.change()]))?;
                paths.push(layout.seed());
                paths.retain(|path| self.root.root().join(path).exists());
                in_root(paths)
            }
            Subject::Task(id) => match plan.lane_of(id) {
                Some(lane) => Ok(self.view(plan, &lane.name)?.task_content(id)?),
                None => not_now(format!(
                    "the subjects are `plan`, `run`, `lane/NAME` and the ids in {}",
                    layout.plan()
                )),
            },
            Subject::Lane(lane) => Ok(self.view(plan, lane)?.lane_content()?),
            Subject::Whole if self.state() != RunState::Closing => {
                not_now(format!("the run is {}, not closing", self.state()))
            }
            Subject::Whole => {
                let mut paths = self.work_since(&self.root, &self.body.base, &plan.items)?;
                paths.retain(|path| plan.items.iter().any(|item| within(&item.scope, path)));
                in_root(paths)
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

    /// The last review of `subject`, if it was a rejection.
    pub(crate) fn rejection(&self, subject: &Subject) -> Option<&Review> {
        self.last_review(subject).filter(|review| review.verdict == Redo)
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
    let reason = "no auditor has passed the work as it is now";
    refuse!(ReviewBeforeCompletion, "completing {task}", reason, FOLLOW_NEXT)
}
