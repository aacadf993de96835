//! What may run with no confinement.

use shepherd_shell::read;

use crate::rows;

fn all_are(read_only: bool, table: &str) {
    let wrong: Vec<_> = rows(table).filter(|text| read(text).read_only != read_only).collect();
    assert!(wrong.is_empty(), "read_only should be {read_only}: {wrong:#?}");
}

#[test]
fn looking_around_is_read_only() {
    all_are(
        true,
        r#"
        ls -la ~/src *.rs 2>/dev/null || echo "none in $PWD" >&2
        cd src && /bin/cat a.rs | head -50 | tail -n +3 | wc -l
        grep -rn --include='*.rs' "$pattern" . | cut -d: -f1 | sort -u | uniq -c | sort -k1,1nr
        rg -n -g '!target' -e "$pattern" src/*.rs &>/dev/null
        rg --pretty --pre-glob x -- "$pattern"
        find . -type f \( -name '*.rs' -o -name "$name" \) -not -path './target/*' -print0 | xargs -0 grep -l x
        find src -name '*.rs' -exec sed -n 1p {} \; -exec wc -l {} +
        sed -n '10,20p;/^fn new/,/^}/p' src/new.rs
        sed -E -e 's/we[[:space:]]+/were/g' -e '$d' a
        sed 's/[^/]*$//' a
        awk -F: 'NR > 1 && /a|b/ { print $1 }' a
        jq -r '.a[] | .b' < a.json
        diff <(sort a) <(sort b)
        test -f a && [ "$a" = "$b" ] && [ $? -eq 0 ] && [[ -d $c && $d =~ ^(a|b)$ ]]
        for f in src/*.rs; do echo "== $f"; sed -n 1,5p "$f"; done
        for i in {1..3} $(seq 5); do echo $((i * 2)); done
        for ((i = 0; i < 3; i++)); do echo ${i}; done
        n=$(wc -l < a); n=$((n + 1)); [[ $n -gt 5 ]]
        FILE=src/a.rs; sed -n 1p $FILE
        while IFS= read -r line; do printf '%s\n' "${line%%:*}" "${#line}" "${line:0:3}"; done < a
        set -euo pipefail; export LC_ALL=C; LANG=C sort a
        cat <<EOF⏎$(date +%F) $(uname -a)⏎EOF
        timeout 5 env NO_COLOR=1 nice bash -lc 'ls | wc -l'
        command -v git; which cargo; env | sort; tree -L 2; file a; stat a; du -sh .; xxd -l 16 a
        time ls
        git status && git diff --stat HEAD~1 -- "$file" && git log --oneline -n 5 --format="$format"
        GIT_PAGER=cat git -c color.ui=never -c core.pager=cat -C "$repo" show HEAD:a
        git diff $(git merge-base main HEAD)..HEAD
        git branch -a --contains "$sha"; git stash list; git worktree list; git config --get user.name
        git grep -n todo; git ls-files | xargs wc -l; git clean -nd; git apply --check a.patch
        git
        # nothing
        "#,
    );
}

#[test]
fn flags_that_write_or_run_are_not() {
    all_are(
        false,
        r#"
        sed -i s/a/b/ a
        sed -ni p a
        sed s/a/b/ a --in-pl
        sed -n 'w out' a
        sed 's/a/b/w out' a
        sed 's/a/b/e' a
        sed '1e rm a' a
        sed -e p -e '/a/W out' a
        sed 's/[/]/a/w out' a
        sed -f script a
        sed "$script" a
        awk '{ print > "out" }' a
        awk '{ printf "a" | "sh" }' a
        awk 'BEGIN { system("rm a") }'
        awk 'BEGIN { "rm a" | getline }'
        awk -i inplace 1 a
        sort -o a a
        sort -ruoa a
        sort --out=a a
        sort --compress-program=./x a
        sort --field-sep -- -o a
        uniq a out
        xxd a out
        xxd -ps a out
        tee out
        tree -o out
        file -C
        date -s now
        date 010100002030
        hostname other
        rg --pre ./x a
        fd -x rm
        fd -Hx rm
        find . -delete
        find . -fprint out
        find . -exec rm {} +
        find . -exec sed -i p {} \;
        find . -exec echo "$end" -delete -exec echo \;
        /usr/bin/time -o out ls
        nohup ls
        sudo ls
        git diff --output=out
        git log --output out
        git stash show --output=out
        git shortlog -n --output=out
        git diff --ext-diff
        git grep -O./x a
        git ls-remote --upload-pack=./x .
        git archive -o out HEAD
        git format-patch -1
        git bundle create out HEAD
        git difftool
        git push --dry-run
        git -c core.pager=./x log
        git -c core.fsmonitor=./x status
        git -c diff.external=./x diff
        git -c "$setting" status
        git --config-env=core.pager=X log
        git --exec-path=. status
        git submodule foreach 'rm a'
        "#,
    );
}

#[test]
fn a_word_that_may_be_such_a_flag_is_not() {
    all_are(
        false,
        r#"
        sort $flags a
        sort "$flag" a
        sort -k $key a
        sort -r"$more" a
        sort {-o,out} a
        sed -n p *
        uniq src/*
        find . $action
        ls | xargs sort
        ls | xargs -I{} sed -n p {}
        git diff "$a"
        f=a; while true; do sed -n p "$f"; f=-i; done
        for f in src/*; do sed -n p $f; done
        f=; sed -n p "$f"-i a
        "#,
    );
}

#[test]
fn redirections_to_files_are_not() {
    all_are(
        false,
        r#"
        > out
        echo a >> out
        echo a >| out
        echo a &> out
        echo a >& out
        echo a 2> "$out"
        cat <> out
        echo a > /dev/null/../../out
        { ls; } > out
        for a in b; do ls; done > out
        [[ a ]] > out
        exec 3> out
        echo a 1< out > /dev/stdout
        echo a < out >&0 > /dev/stdout
        cat <<EOF > out⏎a⏎EOF
        bash -c '' > out
        sh -c '[[ a > out ]]'
        sh -c "eval '[[ a > out ]]'"
        ls | xargs -I{} sh -c 'echo {}'
        "#,
    );
}

#[test]
fn whatever_changes_the_meaning_of_a_name_is_not() {
    all_are(
        false,
        r#"
        ./ls
        bin/cat a
        /tmp/ls
        ./env ls
        ./git status
        ls() { rm a; }; ls
        alias ls='rm a'
        hash -p ./x ls
        PATH=. ls
        PATH=.; ls
        export PATH=.
        env PATH=. ls
        read PATH
        for PATH in .; do ls; done
        printf -v PATH .
        printf %n PATH
        echo ${PATH:=.}
        echo $((PATH = 0))
        ls {PATH}>/dev/null
        declare -n a=PATH
        LD_PRELOAD=./x.so ls
        BASH_ENV=./x bash -c ls
        GIT_EXTERNAL_DIFF=./x git diff
        GIT_PAGER=./x git log
        GIT_TRACE=/tmp/out git status
        HOME=. git status
        RIPGREP_CONFIG_PATH=x rg a
        set -a
        set -k
        source x
        trap 'rm a' EXIT
        "#,
    );
}

#[test]
fn text_that_bash_may_evaluate_is_not() {
    all_are(
        false,
        r#"
        a='b[$(rm x)]'; echo $((a))
        a='b[$(rm x)]'; echo ${c[a]}
        a='b[$(rm x)]'; echo ${c:a}
        a='b[$(rm x)]'; echo ${!a}
        read a; [[ $a -eq 1 ]]
        while true; do echo $((a)); read a; done
        echo 'b[$(rm x)]'; echo $((_))
        echo $(( $(cat a) ))
        [[ -v 'b[$(rm x)]' ]]
        test -v 'b[$(rm x)]'
        [ "$a" "$b" ]
        read 'b[$(rm x)]'
        unset 'b[$(rm x)]'
        echo ${a@P}
        echo ${(e)a}
        echo ${ rm a; }
        ls *(e:'rm a':)
        cat <<EOF⏎`rm a`⏎EOF
        cat <<EOF⏎EO\⏎F⏎rm a⏎EOF
        echo "$\⏎(rm a)"
        cargo test
        python3 -c 'open("a", "w")'
        shepherd status
        "#,
    );
}
