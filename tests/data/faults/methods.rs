// The input is "NAME DIGIT", as for kinds.cpp.
struct Reader<T>(*const T);
trait Decode { fn name<U: From<u8>>(&self) -> U; fn body<U: From<u8>>(&self) -> U; }
trait Skip { fn name(&self) -> u8; }
impl Decode for Reader<u8> {
    fn name<U: From<u8>>(&self) -> U { unsafe { self.0.read_volatile().into() } }
    fn body<U: From<u8>>(&self) -> U { (|| unsafe { self.0.read_volatile() })().into() }
}
impl Skip for Reader<u8> {
    fn name(&self) -> u8 { unsafe { self.0.read_volatile() } }
}
impl<T: Copy> Reader<T> {
    fn peek(&self) -> T { unsafe { self.0.read_volatile() } }
    fn field(&self, n: usize) -> u8 { vec![1][n] }
}
fn nest(n: usize) -> usize { if n == 0 { 0 } else { nest(n + 1) + 1 } }

#[no_mangle]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    if let [name @ .., b' ', digit] = std::slice::from_raw_parts(data, size) {
        let reader = Reader(*digit as usize as *const u8);
        match name {
            b"name" if *digit == b'1' => drop(Decode::name::<u32>(&reader)),
            b"name" => drop(Decode::name::<u64>(&reader)),
            b"body" => drop(reader.body::<u32>()),
            b"skip" => drop(Skip::name(&reader)),
            b"peek" => drop(reader.peek()),
            b"field" => drop(reader.field(*digit as usize)),
            _ => drop(nest(1)),
        }
    }
    0
}
