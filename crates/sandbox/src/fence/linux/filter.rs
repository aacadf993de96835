//! Turns the table of calls into the program that the kernel runs at each one.
//!
//! The program is a binary search, because the kernel runs it once for every number when it is
//! installed. The crates that compile such programs offer no notification, and only one ABI.

use std::mem::offset_of;

use libc::{
    BPF_ABS, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W,
    SECCOMP_RET_ALLOW as ALLOW, SECCOMP_RET_USER_NOTIF as NOTIFY, seccomp_data, sock_filter,
};

use super::calls::{Calls, NEWEST, Trap, WRITING};

const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned();

/// The numbers from this one up to the next run's, and what stops them if anything does.
type Run = (u32, Option<Trap>);

pub(super) fn compile(abis: &[Calls]) -> Vec<sock_filter> {
    let mut program = vec![load(offset_of!(seccomp_data, arch))];
    for calls in abis {
        let search = search(&runs(calls));
        program.push(test(BPF_JEQ, calls.abi.arch, 1, 0));
        program.push(skip(search.len() + 1));
        program.push(load(offset_of!(seccomp_data, nr)));
        program.extend(search);
    }
    program.push(answer(ABSENT));
    program
}

fn runs(calls: &Calls) -> Vec<Run> {
    let trapped = calls.rows.iter().flat_map(|(at, trap, _)| [(*at, Some(*trap)), (at + 1, None)]);
    let private = calls.abi.private.map(|(from, to)| [(from, None), (to, Some(Trap::Absent))]);
    let beyond =
        [(NEWEST + 1, Some(Trap::Absent))].into_iter().chain(private.into_iter().flatten());
    let mut runs: Vec<Run> = vec![(0, None)];
    for run in trapped.chain(beyond) {
        runs.pop_if(|last| last.0 == run.0);
        if runs.last().is_none_or(|last| last.1 != run.1) {
            runs.push(run);
        }
    }
    runs
}

fn search(runs: &[Run]) -> Vec<sock_filter> {
    let (low, high) = match runs {
        [(_, trap)] => return leaf(*trap),
        _ => runs.split_at(runs.len() / 2),
    };
    let low = search(low);
    let fork = match u8::try_from(low.len()) {
        Ok(length) => vec![test(BPF_JGE, high[0].0, length, 0)],
        Err(_) => vec![test(BPF_JGE, high[0].0, 0, 1), skip(low.len())],
    };
    [fork, low, search(high)].concat()
}

fn leaf(trap: Option<Trap>) -> Vec<sock_filter> {
    // Both architectures are little-endian, so an argument's low half comes first.
    let argument = |place: u32| offset_of!(seccomp_data, args) + 8 * place as usize;
    match trap {
        None => vec![answer(ALLOW)],
        Some(Trap::Always) => vec![answer(NOTIFY)],
        Some(Trap::Absent) => vec![answer(ABSENT)],
        Some(Trap::IfWriting(place)) => {
            vec![
                load(argument(place)),
                test(BPF_JSET, WRITING, 0, 1),
                answer(NOTIFY),
                answer(ALLOW),
            ]
        }
        Some(Trap::IfNamed(place)) => vec![
            load(argument(place)),
            test(BPF_JEQ, 0, 0, 2),
            load(argument(place) + 4),
            test(BPF_JEQ, 0, 1, 0),
            answer(NOTIFY),
            answer(ALLOW),
        ],
    }
}

fn load(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

/// Skips `jt` instructions if the comparison with `k` holds, and `jf` if not.
fn test(comparison: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | comparison) as u16, jt, jf, k }
}

fn skip(count: usize) -> sock_filter {
    test(BPF_JA, count as u32, 0, 0)
}

fn answer(k: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k }
}

#[cfg(test)]
mod tests {
    use super::super::calls::{ARM, X86};
    use super::*;

    /// Runs the program as the kernel would, with every argument set to `argument`.
    fn evaluate(program: &[sock_filter], arch: u32, number: u32, argument: u64) -> u32 {
        let (mut at, mut value) = (0, 0);
        loop {
            let sock_filter { code, jt, jf, k } = program[at];
            let branch = |holds| usize::from(if holds { jt } else { jf });
            at += 1 + match u32::from(code) {
                BPF_RET => return k,
                code if code == BPF_LD | BPF_W | BPF_ABS => {
                    value = match k {
                        0 => number,
                        4 => arch,
                        _ => (argument >> (k % 8 * 8)) as u32,
                    };
                    0
                }
                code if code == BPF_JMP | BPF_JA => k as usize,
                code if code == BPF_JMP | BPF_JEQ => branch(value == k),
                code if code == BPF_JMP | BPF_JGE => branch(value >= k),
                code if code == BPF_JMP | BPF_JSET => branch(value & k != 0),
                code => panic!("unknown instruction {code}"),
            };
        }
    }

    #[test]
    fn the_program_agrees_with_the_table_on_both_architectures() {
        for abis in [X86, ARM] {
            let abis = abis.map(Calls::of);
            let program = compile(&abis);
            assert_eq!(evaluate(&program, 0x1234, 0, 0), ABSENT);
            for (calls, number) in abis.iter().flat_map(|it| (0..600).map(move |n| (it, n))) {
                let row = calls.rows.iter().find(|row| row.0 == number);
                let expected = match row.map(|row| row.1) {
                    None if number > NEWEST => [ABSENT; 3],
                    None => [ALLOW; 3],
                    Some(Trap::Always) => [NOTIFY; 3],
                    Some(Trap::Absent) => [ABSENT; 3],
                    Some(Trap::IfWriting(_)) => [ALLOW, NOTIFY, ALLOW],
                    Some(Trap::IfNamed(_)) => [ALLOW, NOTIFY, NOTIFY],
                };
                let got = [0, 1, 1 << 32].map(|it| evaluate(&program, calls.abi.arch, number, it));
                assert_eq!(got, expected, "call {number} of {:x}", calls.abi.arch);
            }
        }
    }

    #[test]
    fn x32_is_absent_and_arms_own_calls_are_allowed() {
        let (x32_openat, set_tls) = (0x4000_0101, 0xf_0005);
        assert_eq!(evaluate(&compile(&X86.map(Calls::of)), X86[0].arch, x32_openat, 1), ABSENT);
        assert_eq!(evaluate(&compile(&ARM.map(Calls::of)), ARM[1].arch, set_tls, 1), ALLOW);
    }
}
