/// SipHash-1-3 with a zero key. Hashes are stored, so the function is part of the layout.
pub fn hash(bytes: &[u8]) -> u64 {
    siphasher::sip::SipHasher13::new().hash(bytes)
}
