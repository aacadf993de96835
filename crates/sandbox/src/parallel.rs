//! Shares work on many files between the processors.
//!
//! The threads end with the work. A pool's would stay, and the fence forks the process that runs it.

use std::thread;

/// Starting a thread takes about as long as looking at fifty files.
const FEWEST_SHARED: usize = 250;
const MOST_THREADS: usize = 4;

/// Cuts `items` into runs of neighbours, and gives what `work` makes of each run, in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
    let threads = match (items.len() / FEWEST_SHARED).min(MOST_THREADS) {
        0 | 1 => return vec![work(items)],
        wanted => thread::available_parallelism().map_or(1, |free| wanted.min(free.get())),
    };
    let (length, work) = (items.len().div_ceil(threads), &work);
    let (own, others) = items.split_at(length);
    thread::scope(|scope| {
        let start = |run| (run, thread::Builder::new().spawn_scoped(scope, move || work(run)));
        let started: Vec<_> = others.chunks(length).map(start).collect();
        let mut results = vec![work(own)];
        results.extend(started.into_iter().map(|(run, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            // The user may be at their limit of processes.
            Err(_) => work(run),
        }));
        results
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_worked_on_once_and_in_order() {
        for count in [0, 1, 499, 500, 501, 1001, 10_007] {
            let items: Vec<usize> = (0..count).collect();
            assert_eq!(in_parallel(&items, <[usize]>::to_vec).concat(), items);
        }
    }
}
