#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jglean::fuzzing::literals_file(bytes));
