//! Files that are no traces, or no longer whole.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Outcome, jglean, run, write};
use crate::{case, explain_with};

const SAMPLES: [&str; 4] =
    ["array-aliasing", "second-thread", "crash-null-pointer", "two-constructors"];

/// Explains a sample whose buggy trace went through `damage`.
fn explain_damaged(name: &str, damage: impl FnOnce(&mut Vec<u8>)) -> Outcome {
    let (case, folder) = (case(name), tempfile::tempdir().unwrap());
    let mut bytes = std::fs::read(case.join("traces/buggy.exec")).unwrap();
    damage(&mut bytes);
    write(folder.path(), "buggy.exec", bytes);
    write(folder.path(), "fixed.exec", std::fs::read(case.join("traces/fixed.exec")).unwrap());
    run(&mut explain_with(&case, folder.path(), ""))
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_truncated_trace_is_an_error_with_file_and_offset(name in prop::sample::select(&SAMPLES[..]), end: Index) {
        explain_damaged(name, |bytes| bytes.truncate(end.index(bytes.len()))).failed_with("buggy.exec: at byte ");
    }

    #[test]
    fn a_corrupted_trace_is_explained_or_refused(
        name in prop::sample::select(&SAMPLES[..]),
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        let outcome = explain_damaged(name, |bytes| {
            for (at, byte) in changes {
                *at.get_mut(bytes) = byte;
            }
        });
        if outcome.status != Some(0) {
            outcome.failed_with("buggy.exec: at byte ");
        }
    }
}

#[test]
fn a_false_length_is_not_believed() {
    let huge = [0xff, 0xff, 0xff, 0xff, 0x07];
    explain_damaged("array-aliasing", |bytes| drop(bytes.splice(14..15, huge)))
        .failed_with("at byte 19: the length of a string is 2147483647");
}

#[test]
fn deeply_nested_lists_do_not_overflow_the_stack() {
    const DEPTH: usize = 200_000;
    let outcome = explain_damaged("array-aliasing", |bytes| {
        let start = bytes.windows(4).position(|magic| magic == [0xac, 0xed, 0, 5]).unwrap();
        let head =
            start + bytes[start..].windows(2).position(|end| end == [0x78, 0x70]).unwrap() + 2;
        let one_item = [0, 0, 0, 1, 0x77, 4, 0, 0, 0, 1];
        let inner_list = [&one_item[..], &[0x73, 0x71, 0, 0x7e, 0, 0]].concat();
        let stream = [
            &bytes[start..head],
            &inner_list.repeat(DEPTH),
            &one_item,
            &[0x70],
            &vec![0x78; DEPTH + 1],
        ]
        .concat();
        let length = [0, 7, 14, 21]
            .map(|shift| (stream.len() >> shift) as u8 & 0x7f | u8::from(shift < 21) << 7);
        *bytes = [&bytes[..start - 2], &length, &stream].concat();
    });
    outcome.failed_with("the rows of values do not match the steps");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let steps = |path| run(jglean().arg("steps").arg(path));
    steps(write(folder.path(), "jacoco.exec", [1, 0xc0, 0xc0, 0x10, 7]))
        .failed_with("jacoco.exec: at byte 0: it is neither");
    steps(write(folder.path(), "empty.exec", [])).failed_with("it is empty");
    steps(folder.path().into()).failed_with("not a regular file");
    steps(folder.path().join("missing.exec")).failed_with("missing.exec");
}

#[test]
fn a_trace_over_the_limit_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "huge.exec", b"\x0dTracingResult");
    std::fs::File::options().write(true).open(&path).unwrap().set_len(3 << 30).unwrap();
    run(jglean().arg("steps").arg(path)).failed_with("the limit for a Microbat trace is 2 GiB");
}
