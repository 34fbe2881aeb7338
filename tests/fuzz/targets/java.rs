#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jglean::fuzzing::java(bytes));
