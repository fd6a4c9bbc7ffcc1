//! Numbers as image files store them.

#[derive(Clone, Copy)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub struct Format {
    number: Number,
    bits: usize,
    big_endian: bool,
}

impl Format {
    pub fn new(number: Number, bits: usize, big_endian: bool) -> Result<Format, String> {
        match (number, bits) {
            (Number::Unsigned, 1 | 2 | 4 | 8) | (Number::Signed, 8) | (_, 16 | 32 | 64) => {
                Ok(Format { number, bits, big_endian })
            }
            _ => Err(format!("its values have {bits} bits each: save the labels with 8, 16 or 32")),
        }
    }

    /// The same numbers in this machine's order of bytes.
    pub fn native(self) -> Format {
        Format { big_endian: cfg!(target_endian = "big"), ..self }
    }

    /// The largest value; `None` unless the numbers are unsigned.
    pub fn largest(self) -> Option<u64> {
        matches!(self.number, Number::Unsigned).then(|| u64::MAX >> (64 - self.bits))
    }

    /// The bytes that hold this many values.
    pub fn bytes_for(self, count: usize) -> usize {
        (count * self.bits).div_ceil(8)
    }

    pub fn value(self, bytes: &[u8], index: usize) -> f64 {
        let stored = self.stored(bytes, index);
        let unused_bits = 64 - self.bits;
        match (self.number, self.bits) {
            (Number::Unsigned, _) => stored as f64,
            (Number::Signed, _) => ((stored << unused_bits).cast_signed() >> unused_bits) as f64,
            (Number::Float, 16) => half::f16::from_bits(stored as u16).into(),
            (Number::Float, 32) => f32::from_bits(stored as u32).into(),
            (Number::Float, _) => f64::from_bits(stored),
        }
    }

    fn stored(self, bytes: &[u8], index: usize) -> u64 {
        let start = index * self.bits;
        if self.bits < 8 {
            let shift = 8 - self.bits - start % 8;
            return u64::from(bytes[start / 8] >> shift) & ((1 << self.bits) - 1);
        }
        let own = bytes[start / 8..][..self.bits / 8].iter();
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { own.fold(0, append) } else { own.rev().fold(0, append) }
    }
}
