// The argument's first byte picks the bug, and the rest varies it.
#[inline(never)]
fn check(n: usize, late: bool) {
    assert!(late || n < 5, "length {n} is too long");
    assert_eq!(n, 3);
}
#[inline(never)]
fn field(n: usize) -> u8 { vec![1, 2, 3][n] }
#[inline(never)]
fn number(text: &str, late: bool) -> u8 {
    if late { return text[1..].parse::<u8>().ok().filter(|n| *n > 200).unwrap(); }
    text.parse::<u8>().ok().unwrap()
}
#[inline(never)]
fn reserve(n: usize) -> usize { Vec::<u8>::with_capacity(usize::MAX - n).capacity() }
fn main() { pick(std::env::args().nth(1).unwrap()) }
#[no_mangle]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    if size > 1 { pick(String::from_utf8_lossy(std::slice::from_raw_parts(data, size)).into_owned()) }
    0
}
fn pick(text: String) {
    let n = text.as_bytes()[1] as usize;
    match text.as_bytes()[0] {
        b'a' => check(n, false),
        b'b' => check(n, true),
        b'c' => println!("{}", field(n)),
        b'd' => println!("{}", number(&text, false)),
        b'f' => println!("{}", reserve(n)),
        _ => println!("{}", number(&text, true)),
    }
}
