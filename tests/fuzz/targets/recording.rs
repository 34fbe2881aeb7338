#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = std::env::var_os("FUZZ_ROOT").expect("FUZZ_ROOT names the sources of the corpus");
    jglean::fuzzing::recording(bytes, root.as_ref());
});
