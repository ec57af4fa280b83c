#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| oncowire_fuzz::read_lesions(bytes));
