// A method that loops, and spends its time in a callee.
use std::ptr::read_volatile;

struct Reader(Vec<u8>);

impl Reader {
    #[inline(never)]
    fn checksum(&self) -> u32 {
        self.0.iter().fold(0, |sum: u32, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
    }

    #[inline(never)]
    fn skip(&self) {
        while unsafe { read_volatile(&self) }.checksum() != 7 {}
    }
}

fn main() {
    println!("begun");
    Reader(vec![0; 50000]).skip();
}
