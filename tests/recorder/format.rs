//! Trace files of every version keep loading, and damaged ones are refused. None of this needs Java.

use std::fs;
use std::io::{Read, Write};

use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Outcome, fixture, jglean, run, write};
use crate::tools::input_lines;

const HEADER: usize = 10;

fn sample() -> Vec<u8> {
    fs::read(fixture("cases/recorded/version-1.jgt")).unwrap()
}

fn steps(file: &[u8]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    run(jglean().arg("steps").arg(write(folder.path(), "odd.jgt", file)))
}

/// The sample with its unpacked data changed, which gets past the checksum.
fn repacked(change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let (sample, mut body) = (sample(), Vec::new());
    ZlibDecoder::new(&sample[HEADER..]).read_to_end(&mut body).unwrap();
    change(&mut body);
    let mut file = ZlibEncoder::new(sample[..HEADER].to_vec(), flate2::Compression::fast());
    file.write_all(&body).unwrap();
    file.finish().unwrap()
}

#[test]
fn each_version_is_explained_without_its_classes() {
    for file in ["version-1.jgt", "version-2.jgt", "version-3.jgt"] {
        let mut explain = jglean();
        explain.current_dir(fixture("cases/recorded"));
        let report =
            run(explain.args(["explain", file, "--root", "modern", "--format", "json"])).json();
        assert_eq!(report["test"], "shop.StreamsTest#findFirstStopsEarly");
        assert_eq!(report["output"]["value"], "bun");
        assert_eq!(input_lines(&report), [41, 42, 44]);
    }
}

#[test]
fn damage_is_reported_with_file_offset_and_cause() {
    let sample = sample();
    steps(&sample[..100]).failed_with("odd.jgt").failed_with("cut off at offset 100");
    steps(&sample[..9]).failed_with("ends too soon at offset 8");
    steps(&[&sample[..8], &[0, 9]].concat()).failed_with("format version 9 at offset 8");
    let mut flipped = sample.clone();
    *flipped.last_mut().unwrap() ^= 1;
    steps(&flipped).failed_with("damaged at or before offset");
    steps(&repacked(|body| body.truncate(200))).failed_with("ends too soon at offset");
    let huge_length = [0xFF, 0xFF, 0xFF, 0xFF, 0x0F];
    steps(&repacked(|body| *body = huge_length.into())).failed_with("ends too soon at offset 5");
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn corrupt_contents_never_panic(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let outcome = steps(&repacked(|body| {
            changes.iter().for_each(|(place, byte)| *place.get_mut(body) = *byte);
        }));
        let is_refused = outcome.status == Some(1) && outcome.stderr.contains("offset");
        prop_assert!(outcome.status == Some(0) || is_refused, "{}", outcome.stderr);
    }
}
