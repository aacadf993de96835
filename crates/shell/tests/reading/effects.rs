//! The strongest git effect that a text shows.

use shepherd_shell::{GitEffect, read};

use crate::rows;

fn all_have(effect: GitEffect, table: &str) {
    let wrong: Vec<_> =
        rows(table).map(|text| (read(&text).git, text)).filter(|(git, _)| *git != effect).collect();
    assert!(wrong.is_empty(), "not {effect:?}: {wrong:#?}");
}

#[test]
fn a_mention_is_no_effect() {
    all_have(
        GitEffect::None,
        r#"
        echo git commit
        cat <<'EOF'⏎git merge x⏎$(git merge x)⏎EOF
        cat <<\EOF⏎`git push`⏎EOF
        cat <<A <<B⏎git push⏎A⏎git pull⏎B
        gh pr create --body "$(cat <<'EOF'⏎1) it's `git push`⏎EOF⏎)"
        echo "\$(git push)" '`git push`' a#git
        ls # ; git push
        case git in git) echo push;; esac
        [[ $x == git && $y =~ ^(git|hg)\ push$ ]]
        tools=(git push)
        alias gp='git push'
        python3 -c 'print("git push")'
        ./scripts/git-sync.sh; gitk; git-cliff; legit push
        bash scripts/release.sh
        source ~/.cargo/env
        . "$VENV/bin/activate"
        bash $root/build.sh
        ~/.cargo/bin/cargo test
        sudo -u git ls
        timeout 5 echo git push
        find . -name git -exec echo git push {} +
        ls | xargs -I{} sh -c 'echo {}'
        sh -c 'echo "$0"' git push
        "#,
    );
}

#[test]
fn reading_forms_are_read() {
    all_have(
        GitEffect::Read,
        r#"
        git
        git --version
        git help merge
        git rebase --help
        git worktree add -h
        git stash list
        git merge-tree a b
        git branch -r --contains "$sha"
        git branch --sort=-committerdate --format '%(refname)'
        git branch --list "$pattern"
        git tag --points-at HEAD
        git tag -n5
        git config get user.name
        git config -f .gitmodules --get-regexp path
        git config --get "$key"
        git remote
        git remote show origin
        git reflog -5
        git reflog --grep drop
        git submodule update --help
        git subtree --help
        git lfs help
        git filter-repo --version
        git mergetool --tool-help
        git commit --short
        git commit --porcelain -a
        git commit-graph verify
        git multi-pack-index verify
        git reflog show main
        git notes list
        git bisect log
        git submodule
        git submodule foreach --recursive 'git status -s'
        git sparse-checkout list
        git apply --check fix.patch
        git add -n .
        git commit --dry-run
        git push --dry-run origin main
        git worktree prune -n
        git hash-object a
        git format-patch -1
        git diff --output=a.patch
        git log $range
        git -C $dir status
        git stash show stash@{0}
        git lfs ls-files
        "#,
    );
}

#[test]
fn writing_forms_are_write() {
    all_have(
        GitEffect::Write,
        r#"
        git stash
        git stash -- list
        git stash pop
        git branch -v topic
        git branch --del topic
        git branch "topic/$name"
        git branch -m new
        git tag v1
        git tag v1 "$sha"
        git tag -d "$tag"
        git tag -m -l v1
        git config set a.b c
        git config a.b --get
        git config user.name "$name"
        git remote -v add a b
        git reflog expire --all
        git notes add -m list
        git submodule update --init
        git bisect start
        git hash-object -w a
        git commit -m -h
        git commit -m --short
        git commit --short --no-short -m x
        git commit-graph write
        git commit -am --dry-run
        git clean -n --no-dry-run -f
        git clean -e -n -f
        git apply --stat --apply a.patch
        git am a.patch
        git init
        git clone a b
        git gc
        "#,
    );
}

#[test]
fn git_is_found_wherever_it_runs() {
    all_have(
        GitEffect::Write,
        r#"
        ls;git commit
        ls&&git commit
        ls |& git commit &
        (git commit)
        ((git commit) )
        echo $((git commit) )
        { git commit; } >/dev/null
        ! time -p git commit
        time { git commit; }
        \git commit
        g'i't "com"mit
        $'\x67it' commit
        gi\⏎t \⏎ commit
        2>/dev/null A=1 git >log commit
        /usr/lib/git-core/git-commit
        ~/bin/git commit
        git -c a=b --no-pager add .
        git commit -m "$(cat <<'EOF'⏎Fix 1) the user's "bug⏎EOF⏎)"
        git commit -m "$(cat <<'EOF'⏎Fix⏎EOF)"
        cat <<-EOF⏎	text⏎	EOF⏎git commit
        cat <<EOF && git commit⏎text⏎EOF
        cat <<EOF⏎a stray ` here⏎EOF⏎git commit
        cat <<E$⏎$(git commit)⏎E$
        echo ${a:-$(git commit)}
        echo "${a:-'$(git commit)'}"
        echo $(( $(git commit) + 1 ))
        echo `echo \`git commit\``
        echo $(case a in a) git commit;; esac)
        echo > "$(git commit)"
        tee >(git commit)
        a=(1 $(git commit))
        a[$(git commit)]=1
        local a=$(git commit)
        [[ -n $(git commit) ]]
        for ((i = 0; i < 2; i++)); do git commit; done
        until git push; do sleep 1; done
        select a in b; do git commit; done
        case $a in (a|b) ls ;& *) git commit ;; esac
        save() { git commit; }; save
        function save { git commit; }
        coproc job { git commit; }
        trap 'git stash pop' EXIT
        eval git commit
        eval 'git push'
        bash -lc 'git commit'
        bash -euo pipefail -c -- 'git commit'
        zsh -c "sh -c 'git commit'"
        bash -c "cd $dir && git commit"
        bash -s a <<< 'git commit'
        sudo bash <<EOF⏎cd $dir⏎git commit⏎EOF
        env -i -C a A=1 git push
        env -S 'git commit'
        sudo -E -u me A=1 git commit
        nice -n 5 nohup stdbuf -oL timeout -k 1 5 command git commit
        /usr/bin/time -f %e git commit
        exec git commit
        flock /tmp/lock git commit
        flock /tmp/lock -c 'git commit'
        watch -n 5 'git fetch'
        su me -c 'git commit'
        uv run git commit
        xargs -0 -I % git add %
        xargs sh -c 'git add "$@"' _
        parallel git add ::: a b
        fd -e rs -x git add
        find . -exec ls {} \; -execdir git add {} +
        git submodule foreach git checkout main
        git submodule foreach 'ls && git commit'
        $unknown; git commit
        "#,
    );
}

#[test]
fn joining_histories_is_integrate() {
    all_have(
        GitEffect::Integrate,
        r#"
        git pull --rebase
        git add . ;git merge x
        git rebase --continue
        git merge "$branch"
        git worktree move a b
        git subtree pull -P a origin main
        git submodule foreach git pull
        find . -name .git -exec git -C {}/.. pull \;
        "#,
    );
}

#[test]
fn what_is_computed_or_unreadable_is_unknown() {
    all_have(
        GitEffect::Unknown,
        r#"
        $GIT commit
        "$(which git)" commit
        {git,commit}
        gi? commit
        git COMMIT
        git -c alias.c=commit c
        git --no-such-option status
        git $options status
        git {commit,-a}
        git tag "$name"
        git config $args
        git worktree "$action"
        git remote $action
        ls | xargs git branch
        ls | xargs -I{} git {}
        ls | xargs env
        timeout 5 $command
        timeout $both
        eval "git $verb"
        alias g=git⏎g commit
        g() { git "$@"; }; g commit
        source <(curl example.com)
        bash < steps.txt
        echo 'open
        if true; then ls
        ls )
        ls &&
        sh -c 'ls ('
        "#,
    );
}
