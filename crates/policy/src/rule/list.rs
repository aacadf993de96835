//! Every rule, by topic. A variant's name, in lower case with hyphens, is its id.
//!
//! Each has its cause and the usual next step. One with neither is a predicate's rule, whose texts
//! and halt code are in `data/predicates/`.
//!
//! A new rule needs a test in which it fires, and a new `docs/halt-codes.md`:
//! `SHEPHERD_BLESS=1 cargo test --workspace --test install reference` writes that page.

use super::{Texts, Topic};

rules! {
    Writes {
        PathInDeclaredScope;
        RoleWriteEligibility;
        ProtectedPath: "`[guard] protect` covers it" => "Spell the path out in the scope";
        SealedPath: "No scope reaches it" => "Write in your own work tree, or leave it to the user";
        OutsideProject: "A command writes to another project, or to the user's own settings"
            => "Use the temp folder, or the user lists the path in `[shell] writable`";
        HitRequiresJustification;
        OpaqueShellEffect;
        RunItAlone: "A git write or a state-changing `shepherd` command is beside other writes, or in a script"
            => "Run it as a command of its own";
        CommandTooLarge: "The text is past the shell reader's limits"
            => "Split it, and write long content with an editing tool";
        CommandByRole: "That `shepherd` command is not for this agent" => "Ask for it in the reply";
        UserDecides: "The main agent needs consent, and the host cannot ask"
            => "The user runs it in a terminal";
        ToolDenied: "`[guard.deny_tools]` lists the tool" => "Do without it, or change the config";
        UnguardedTool: "The tool would act outside any scope"
            => "Use the shell tool, or a plain launch";
        UnclearPath: "The path cannot be read one way only" => "Give the plain path";
    }
    Work {
        OthersWork: "It would destroy, move or commit another agent's uncommitted lines"
            => "Leave them, wait for that agent, or have the user run `shepherd release ID`";
        NotOwnWork: "An agent may undo, commit or release only its own work and its children's"
            => "The user runs it";
        ChangesEntangled: "Two agents' changes rest on the same lines"
            => "Undo the later first, or commit the earlier first";
        ChangesUncertain: "Another agent's command overlapped the one that made the change"
            => "Look at `shepherd diff`, then add `--force`";
        ContentNotKept: "The file is over 20 MiB" => "Name the other paths";
    }
    Git {
        ImplementerNeverWritesGit;
        PlanterNeverWritesGit;
        EngineerNeverWritesGit;
        LaneLeadOwnsItsOwnBranchOnly;
        CrossLaneIntegrationIsRootExclusive;
        SharedWorkTree: "It would rewrite the tree under a live writer"
            => "Name the paths, or wait";
        GitPathsUnknown: "The text does not tell which files it writes"
            => "Use an editing tool, or `shepherd undo --mine PATH`";
    }
    Dispatch {
        WriterNeedsAJob: "The prompt names no job" => "Add a `Scope:` or `Task:` line";
        UnclearJob: "A job line is malformed, or two disagree" => "Correct the line";
        UnknownLabel: "The label is unknown, or another role's"
            => "Get one from `shepherd brief`, and dispatch the role that it is for";
        UntraceableChild: "The host keeps no transcripts, so a writer could not be tied to its job"
            => "Run the host with transcripts";
        OneReportPath: "An auditor's or discovery agent's scope is not one file"
            => "Name one, or drop the line";
        JobHasATree: "It would be in another work tree than the one that its job is tied to"
            => "Dispatch it without `isolation`";
        ClaimOverlap: "A live agent has claimed those paths"
            => "Narrow the scope, wait, or `shepherd release ID`";
        ChildWithinParent: "A child's scope is more than its parent, or its task, may give"
            => "Narrow it, or report what else is needed";
        ParentMayHandOut: "In a run, the job is more than the parent may give"
            => "Narrow it, or report what else is needed";
        ClosedFlockOnly;
        RootProfilesAreNeverDispatched;
        PlanAuthorshipAndGatingAreRootTierExclusive;
        EngineerOnlyDiscovery;
        ImplementerRolesNeverDispatch;
        WorkflowNeedsMain: "A workflow's agents would escape the scope"
            => "Dispatch each agent by itself";
        ModelUnresolved: "The role has no model" => "Add the config line that the message shows";
        MissingNativeDispatch;
        JobReleased: "Its job was taken away" => "Stop, and report";
        JobEnded: "A process wrote after its agent had stopped"
            => "Make the change under a job that covers the file";
        NotResumable: "The child is still at work, or cannot be resumed"
            => "Wait, or dispatch a new one";
        UnconfirmedReport: "An adapter's report of a child disagrees with the ledger"
            => "See `shepherd status`";
    }
    Shell {
        ChangedMeanwhile: "Someone else changed the file"
            => "Read it and make the change again, or see `shepherd held show ID`";
        FileInUse: "Another process has the file open for writing"
            => "Stop it, or list the command in `[shell] audit_only`";
        HeldTogether: "It came with a held change, and may be half of a move"
            => "Make it in a command of its own";
        CutShort: "The command was killed, or the disk filled" => "Run it again";
        CannotLand: "The file could not be moved into place"
            => "Clear the cause, and make the change again";
        FenceRequired: "The fence is demanded and unavailable" => "Follow `shepherd doctor`";
        StagedProcessRunning: "A check is asked for while a process that a staged command left still runs"
            => "Stop that process";
        StagingRequired: "Staging is demanded and unavailable" => "Follow `shepherd doctor`";
        TicketMissing: "The command has lost its ticket, and could be that of several agents"
            => "Run it again";
        TicketMismatch: "The command is not the one that the hook saw"
            => "Run it again, then `shepherd doctor`";
        TicketUnreadable: "The host wraps commands in a way that Shepherd does not know"
            => "Update Shepherd";
        TicketUnknown: "The command's ticket is unknown or spent" => "Run the command itself again";
    }
    Faults {
        ShepherdFault: "A bad config, ledger or payload, or a bug"
            => "Correct the file that it names, or run `shepherd doctor`";
        Unresolved: "The policy lacks a fact" => "Run `shepherd doctor`";
    }
    Task {
        TaskNotStarted: "It is not started in this work tree" => "`shepherd gate task-start`";
        TaskCompleted: "The delegate's task is complete" => "Stop, and report";
        TaskAbandoned: "The delegate's task was abandoned" => "Stop, and report";
        TaskTicked: "Its box is ticked" => "Verify and complete it, or untick it";
        TaskInProgress: "Another task binds this agent" => "Complete that one first";
        TaskCustody: "It is another session's or agent's task"
            => "Leave it to them, or to the user";
        ScopeOverlap: "A started task or a live agent holds those paths"
            => "Wait, or finish or abandon that task";
        AfterIncomplete: "A task in its `After:` is open" => "Complete that first";
        TaskOrder: "In a run, a task that comes before it is open" => "Complete that first";
        UnknownTask: "There is no such task" => "Correct the `Task:` line";
        TaskRole: "The task asks for another role" => "Dispatch that role";
        UnknownTier: "There is no such delegation tier" => "Use `routine`, `standard` or `deep`";
        ContractDrift: "The contract changed after the start"
            => "Undo the edit, or `shepherd task amend`";
        InvalidManifest: "`keel/guard.json` cannot be read"
            => "`shepherd guard clear`, then start again";
        RecordRefused: "There is no line to record the anchor in"
            => "Add `- Contract: pending` under `Evidence:`";
        AmbiguousCompletionSelection: "It is unclear which task is meant" => "Pass `--task`";
        MissingRun: "A check has not been run, or a run's task has no `Run:`"
            => "`shepherd verify`, or add the line";
        RunFailed: "A check failed" => "Fix it, then `shepherd verify`";
        StaleEvidence: "The files changed after the check passed" => "`shepherd verify` again";
        MissingStrategyEvidence: "No failure is recorded before the pass"
            => "`shepherd verify --red` without the fix";
        RedNotObserved: "No check failed under `--red`" => "Write one that fails without the fix";
        WeakChecks: "The challenge found that the checks show too little"
            => "Restore or add the tests, or `shepherd accept`";
        TestsMainTree: "A lane's checks test the main tree's files"
            => "Give the lane its own environment with `[lanes] setup`";
        OutsideTouch: "A changed file is outside `Touch`" => "Undo it, or widen `Touch` and amend";
        UnattributedChange: "A file changed outside `Touch`, and nobody was seen to do it"
            => "`shepherd accept`, or undo it";
        UnreviewedFinding: "An audit saw a change that git does not track"
            => "Look at it, then `shepherd accept`";
        IncompleteTask: "The change has an open task" => "Complete it";
        MissingTasks: "The change has no task" => "Write one";
        UnverifiedCompletion: "A box was ticked by hand" => "Start, verify and complete the task";
        MissingDeltaSpec: "The change lacks the spec that Keel requires"
            => "Add the file that it names";
        MissingArtifact: "The change lacks another file that Keel requires"
            => "Add the file that it names";
    }
    Plan {
        MissingTouch: "The task has no `Touch:`"
            => "Give it globs, or `none` for a mode that changes no file";
        InvalidTouch: "A `Touch:` entry is no glob" => "Correct it";
        InvalidRun: "`Run:` has no command, or an unknown label"
            => "Give it a command, and label it only with a check that exists";
        InvalidRole: "`Role:` is no writer" => "Use a role that the message lists";
        UnsupportedMode: "There is no such `Mode:`" => "Use one that the message lists";
        UnsupportedVerificationStrategy: "There is no such strategy"
            => "Use one that the message lists";
        DuplicateTaskId: "Two tasks have one id" => "Renumber one";
        UnknownAfter: "`After:` names no task" => "Correct the id";
        TooManyEntries: "A field has over 1,000 entries" => "Shorten it";
        MissingBox: "A task that is a heading has no box under it" => "Put `- [ ]` before each step";
        MissingField: "A full task lacks a field" => "Write it out, with no placeholder";
        MissingCommandCheck: "A full task has no check" => "Write one under `Verify:`";
        MissingEvidence: "A check has no evidence" => "Write it out, with no placeholder";
        InvalidCommandLabel: "The checks are not numbered in order" => "Renumber them";
        EvidenceLabelMismatch: "`Evidence:` and `Verify:` name different checks"
            => "Give each check one `Evidence:` line";
        LegacyFieldConflict: "Checks stand under an older field too"
            => "Keep them under `Verify:` alone";
        RegressionOnlyStrategy: "Every check is a regression check" => "Add one that is not";
        UnresolvedCovers: "A `Covers:` entry names no statement" => "Correct it";
        AmbiguousCovers: "A `Covers:` entry names several statements" => "Make it name one";
        DuplicateCovers: "A `Covers:` entry is repeated" => "Keep one";
        UnresolvedAuthority: "The task rests on an open question"
            => "Settle it, or give a fallback under `Autonomy boundary:`";
        InvalidCoupling: "There is no such `Coupling:`" => "Use one that the message lists";
        MissingCouplingAuthority: "A coupled task lacks its boundary or stop rules" => "Add them";
        ContradictoryCouplingAuthority: "A task that is not coupled has a coupled task's fields"
            => "Remove them";
        MissingCoupledContract: "A coupled task has no design contract" => "Add it to the design";
        MissingContractAnchor: "The task's fingerprint is not recorded in it"
            => "`shepherd gate task-start --record`";
        SemanticReview: "`Review:` is not filled in" => "Fill it in";
        Blocker: "The task records a blocker" => "Resolve it";
        FindingOwner: "A review's finding is left open"
            => "Give it a resolution, an owner or a reason";
        FindingResolutionEvidence: "A resolved finding shows no evidence" => "Name the evidence";
        InvalidationDeclaration: "`## Invalidates` is missing or malformed" => "Complete it";
        InvalidationPhrase: "An invalidation quotes no phrase" => "Quote the words that go stale";
        InvalidationClosure: "An invalidation is not dealt with"
            => "Name a task that does, and complete it";
        ExpectationCoverage: "`## Expectation Coverage` is missing or malformed" => "Complete it";
        ExpectationClosure: "An expectation is not dealt with"
            => "Name a task that does, and complete it";
    }
    Runs {
        OneOpenRun: "Another run is open" => "Finish or abandon it";
        RunState: "The run is in the wrong state for that dispatch"
            => "Do what `shepherd run step` says";
        RunJob: "The dispatch does not fit the plan" => "Use the brief as it was given";
        ReviewSubject: "That is not this agent's to review, or to have reviewed"
            => "Use the brief as it was given";
        OneConductorALane: "The lane has a conductor at work" => "Wait for it";
        MaxParallel: "As many writers are at work as `[spawn] max_parallel` allows"
            => "Wait for one";
        AgentsAtWork: "The run's agents are still at work" => "Wait for them";
        Seed: "The seed is missing or incomplete" => "Do what `shepherd run step` says";
        MissingPlan: "The plan is not written" => "Do what `shepherd run step` says";
        NoTasks: "The plan has no task" => "Do what `shepherd run step` says";
        PlanVerifies: "The plan does not verify"
            => "Correct the lines that `shepherd run verify` gives";
        Cycle: "Tasks wait for one another" => "Correct their `After:` lines";
        LaneCycle: "Lanes wait for one another" => "Move a task, or correct its `After:`";
        Overlap: "Tasks that could run at once touch the same files"
            => "Order them with `After:`, or narrow a `Touch:`";
        TickedByHand: "A box in the plan was ticked by hand" => "Untick it";
        TooManyTasks: "The plan has more tasks than a run takes" => "Split the change";
        LaneWithoutGroup: "An open lane's heading has gone from the plan" => "Restore it";
        PlanUncommitted: "The plan is not committed" => "Do what `shepherd run step` says";
        PlanIgnored: "Git ignores the plan" => "Do what `shepherd run step` says";
        OffTarget: "The target branch is not checked out, or is in the middle of a merge"
            => "Do what `shepherd run step` says";
        PlanReview: "The plan lacks a passing review" => "Do what `shepherd run step` says";
        ReviewBeforeCompletion: "The task lacks a passing review"
            => "Do what `shepherd run step` says";
        RunReview: "The merged result lacks a passing review" => "Do what `shepherd run step` says";
        ReviewerOnly: "Only the dispatched reviewer records a verdict"
            => "Dispatch it, or have the user waive the review";
        ReviewIsTiedToContent: "The subject has changed, or its writer is still at work"
            => "Do what `shepherd run step` says";
        RedoLimit: "A fourth rejection revoked the writer" => "Return to the root";
        LaneNotOpen: "The lane is not open" => "Do what `shepherd run step` says";
        LaneNotLanded: "The lane has yet to land" => "Do what `shepherd run step` says";
        LaneOpen: "The lane cannot be opened yet" => "Do what `shepherd run step` says";
        LaneCommit: "The lane cannot be committed yet" => "Do what `shepherd run step` says";
        LaneSync: "The lane cannot be synced yet" => "Do what `shepherd run step` says";
        LaneCheck: "The lane cannot be checked yet" => "Do what `shepherd run step` says";
        LaneLand: "The lane cannot land yet" => "Do what `shepherd run step` says";
        CommitHook: "The repository's hooks have not passed the lane's commit"
            => "Do what `shepherd run step` says";
        LanePrepare: "The lane cannot be prepared yet" => "Wait for its agents";
        UncommittedWork: "The closing checks would see changes that are not committed"
            => "Commit or stash them";
        CheckFailed: "A task's check fails on the merged tree"
            => "Do what `shepherd run step` says";
    }
}
