/// The byte after a leading '=', which is wrongly taken to be there.
pub fn value(text: &[u8]) -> Option<u8> {
    match text.first() {
        Some(b'=') => Some(text[1]),
        _ => None,
    }
}
