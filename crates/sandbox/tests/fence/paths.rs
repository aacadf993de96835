//! The many ways to name one file.

use crate::commands::check;
use crate::tree::Tree;

const REFUSED: &str = "1 refused:lib/a.txt";

#[test]
fn a_file_is_judged_however_it_is_named() {
    let long = format!("echo x >> lib/{}a.txt", "./".repeat(1500));
    check(&[
        ("src", "echo x >> \"$PWD\"//lib/./a.txt", REFUSED),
        ("src", "cd src; echo x >> ../lib/sub/../a.txt", REFUSED),
        ("src", "ln -s tree/lib/sub ../l; echo x >> ../l/../a.txt", REFUSED),
        ("src", "exec 3< lib/a.txt; echo x >> /dev/fd/3", REFUSED),
        ("src", "exec < lib/a.txt; echo x >> /dev/stdin", REFUSED),
        ("src", "cd lib; echo x >> /proc/self/cwd/a.txt", REFUSED),
        ("src", "cd lib; echo x >> /proc/thread-self/cwd/a.txt", REFUSED),
        ("src", "echo x >> /proc/$$/root/\"$PWD\"/lib/a.txt", REFUSED),
        ("src", "mkdir src/d; cd src/d; rmdir ../d; echo x >> ../../lib/a.txt", REFUSED),
        ("src", &long, REFUSED),
        ("src", "ln -s tree/lib/new ../l; echo 1 > ../l", "0 held:lib/new=1"),
        ("src", "echo 1 > lib/$'\\xff\\n'", "0 held:lib/\u{fffd}\n=1"),
    ]);
}

#[test]
fn what_has_no_name_in_the_tree_is_left_alone() {
    check(&[
        ("src", "echo 1 > /dev/null; echo 2 > /dev/stderr; echo 3 | tee >(cat) > /dev/stdout", "0"),
        ("src", "exec 3> lib/t; rm lib/t; echo 1 > /dev/fd/3", "0"),
        ("src", "ln -s l ../l; (echo > ../l) 2>&1 | grep -q 'Too many levels'", "0"),
        ("src", "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => q(s))'; rm s", "0"),
    ]);
}

/// A script that makes one system call, and exits with its error number.
fn call(number: libc::c_long, arguments: &str) -> String {
    format!("perl -e '@a = ({arguments}); exit(syscall({number}, @a) < 0 ? $! + 0 : 0)'")
}

#[test]
fn the_rarer_calls_are_judged_too() {
    let how = |flags: i32, resolve: u64| format!("pack(q(QQQ), {flags}, 0, {resolve}), 24");
    let open = |path, how| call(libc::SYS_openat2, &format!("-100, q({path}), {how}"));
    let exchange = |a, b| call(libc::SYS_renameat2, &format!("-100, q({a}), -100, q({b}), 2"));
    let denied = "13 refused:lib/a.txt";
    check(&[
        ("src", &open("lib/a.txt", how(libc::O_RDONLY, 0)), "0"),
        ("src", &open("lib/a.txt", how(libc::O_WRONLY, 0)), denied),
        ("src", &open("/../lib/a.txt", how(libc::O_WRONLY, libc::RESOLVE_IN_ROOT)), denied),
        ("src", &exchange("src/a.rs", "lib/a.txt"), denied),
        ("src", &exchange("src/a.rs", "src/m.rs"), "0 src/a.rs=m src/m.rs=a"),
        ("src", &call(libc::SYS_setxattr, "q(lib/a.txt), q(user.a), q(b), 1, 0"), denied),
        ("src", &call(libc::SYS_mkdirat, "-100, 8, 0"), "14"),
        ("src", &call(libc::SYS_io_uring_setup, "1, 0"), "38"),
    ]);
}

#[test]
fn a_sandbox_inside_the_fence_is_seen_through() {
    let inside = |script: &str| format!("mkdir ../m; unshare -rm sh -c '{script}' || exit 1");
    let tree = Tree::new();
    tree.expect("src", &inside("true"), "0");
    check(&[
        ("src", &inside("mount --bind lib ../m; echo x >> ../m/a.txt"), REFUSED),
        ("src", &inside("mount --bind lib target; echo x >> target/a.txt"), REFUSED),
        ("src", &inside("mount --bind lib/a.txt src/a.rs; echo x >> src/a.rs"), REFUSED),
        ("src", &inside("mount --bind src lib; echo x >> lib/a.rs"), "0 src/a.rs=a,x"),
        ("src", &inside("mount -t tmpfs none lib; echo x >> lib/a.txt"), "0"),
        (
            "src",
            &inside("perl -e \"chroot q(lib); open F, q(>), q(/../a.txt) or exit 1\""),
            REFUSED,
        ),
    ]);
}
