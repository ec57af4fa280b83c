#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(oncowire_fuzz::open_project(bytes)));
