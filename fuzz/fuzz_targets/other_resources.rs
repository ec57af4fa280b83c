#![no_main]

// The first line names the kind of resource, and so the reader of the rest.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (first, rest) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    if let Some(kind) = oncowire::intake::readers::kinds().into_iter().find(|kind| kind.as_bytes() == first) {
        oncowire_fuzz::read_resource(rest, kind);
    }
});
