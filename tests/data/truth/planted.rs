//! As planted.cc, for libFuzzer. The bugs are methods of a generic type's trait.
use std::ptr::{read_volatile, write_volatile};

static mut ZERO: usize = 0;
static mut SINK: usize = 0;

fn zero() -> usize {
    unsafe { read_volatile(std::ptr::addr_of!(ZERO)) }
}

fn keep(value: usize) {
    unsafe { write_volatile(std::ptr::addr_of_mut!(SINK), value) }
}

fn checksum(n: usize) {
    (0..1000).for_each(|i| keep(i ^ n));
}

struct Reader<T>(Vec<T>);

trait Planted {
    fn index_first(&self, n: usize);
    fn index_second(&self, n: usize);
    fn unwrap_first(&self, n: usize);
    fn unwrap_second(&self, n: usize);
    fn overflow_first(&self, n: usize);
    fn overflow_second(&self, n: usize);
    fn null_first(&self, n: usize);
    fn null_second(&self, n: usize);
    fn hang_first(&self, n: usize);
    fn hang_second(&self, n: usize);
}

// Inlined, their calls to panic would be merged into one, of which no stack could tell the function.
impl<T: Copy + Into<usize>> Planted for Reader<T> {
    #[inline(never)] fn index_first(&self, n: usize) { keep(self.0[n].into()) }
    #[inline(never)] fn index_second(&self, n: usize) { keep(self.0[n + 1].into()) }
    #[inline(never)] fn unwrap_first(&self, n: usize) { keep((*self.0.get(n).unwrap()).into()) }
    #[inline(never)] fn unwrap_second(&self, n: usize) { keep((*self.0.get(n + 1).unwrap()).into()) }
    #[inline(never)] fn overflow_first(&self, n: usize) { keep(zero() - n) }
    #[inline(never)] fn overflow_second(&self, n: usize) { keep(zero() - n - 1) }
    #[inline(never)] fn null_first(&self, n: usize) { keep(unsafe { *((zero() + 8 * n) as *const usize) }) }
    #[inline(never)] fn null_second(&self, n: usize) { keep(unsafe { *((zero() + 16 * n) as *const usize) }) }
    #[inline(never)] fn hang_first(&self, n: usize) { while zero() == 0 { checksum(n) } }
    #[inline(never)] fn hang_second(&self, n: usize) { while zero() == 0 { checksum(n + 1) } }
}

macro_rules! dispatch {
    ($wanted:expr, $n:expr, $($name:ident)*) => {
        $(if $wanted == stringify!($name).as_bytes() { Reader(vec![0u8]).$name($n) })*
    };
}

#[no_mangle]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    let all = std::slice::from_raw_parts(data, size);
    let rest = all.splitn(2, |&c| c == b'<').nth(1).unwrap_or(&[]);
    if let Some(end) = rest.iter().position(|&c| c == b'>') {
        dispatch!(&rest[..end], 1 + size % 8, index_first index_second unwrap_first unwrap_second
            overflow_first overflow_second null_first null_second hang_first hang_second);
    }
    0
}
