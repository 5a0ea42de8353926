// What libfuzzer-sys's macro comes to; libFuzzer itself is clang's.
#![no_main]

#[no_mangle]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    pairs::value(std::slice::from_raw_parts(data, size));
    0
}
