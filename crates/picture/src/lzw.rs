//! GIF's compression, for pictures of tissue.
//!
//! Those are mostly long runs of one colour. A general encoder looks each pixel up in turn, which took longer than the
//! simulation. This one crosses a run in one look.

const MOST_CODES: usize = 4096;
/// Few enough for the processor's nearest cache.
const PLACES: usize = 2 * MOST_CODES;

/// The minimum code size, and then the codes. `pixels` has indices below `colours`.
pub fn compress(pixels: &[u8], colours: usize) -> Vec<u8> {
    let root_bits = colours.next_power_of_two().ilog2().max(2);
    let clear = 1_u16 << root_bits;
    let mut out = Bits { bytes: vec![root_bits as u8], waiting: 0, count: 0 };
    let mut strings = Strings::new(colours, clear);
    out.push(clear, strings.code_bits());
    let mut rest = pixels;
    while !rest.is_empty() {
        let (code, length) = strings.longest_at_start(rest);
        out.push(code, strings.code_bits());
        let (string, after) = rest.split_at(length);
        rest = after;
        // A decoder adds a string after the last code too, and so may widen the next.
        strings.add(code, string, rest.first().copied().unwrap_or(0));
        if strings.next_code == MOST_CODES {
            out.push(clear, strings.code_bits());
            strings.forget();
        }
    }
    out.push(clear + 1, strings.code_bits());
    out.finish()
}

/// The strings that have a code.
struct Strings {
    first_code: usize,
    next_code: usize,
    /// By a hash of a code and a colour: the code of that string with the colour after it, and the colour's mark.
    /// If two strings meet in one place the older is forgotten, which only makes the file a little longer.
    longer: Box<[(u16, u16); PLACES]>,
    /// By colour: the codes of its runs of 1, 2, 3, ... pixels.
    runs: Vec<Vec<u16>>,
}

impl Strings {
    fn new(colours: usize, clear: u16) -> Strings {
        Strings {
            first_code: usize::from(clear) + 2,
            next_code: usize::from(clear) + 2,
            longer: Box::new([(0, 0); PLACES]),
            runs: (0..colours as u16).map(|colour| vec![colour]).collect(),
        }
    }

    fn code_bits(&self) -> u32 {
        (self.next_code - 1).ilog2() + 1
    }

    /// With the colour, the place tells the code.
    fn place(code: u16, colour: u8) -> usize {
        (usize::from(code) ^ (usize::from(colour) * 5063)) % PLACES
    }

    /// An empty place has none.
    fn mark(colour: u8) -> u16 {
        u16::from(colour) + 1
    }

    /// Its code and its length.
    fn longest_at_start(&self, pixels: &[u8]) -> (u16, usize) {
        let runs = &self.runs[usize::from(pixels[0])];
        let mut length = run_at_start(pixels, runs.len());
        let mut code = runs[length - 1];
        for &colour in &pixels[length..] {
            let (longer, mark) = self.longer[Self::place(code, colour)];
            if mark != Self::mark(colour) {
                break;
            }
            code = longer;
            length += 1;
        }
        (code, length)
    }

    /// Gives the next code to a string, which has this `code`, with one more pixel.
    fn add(&mut self, code: u16, string: &[u8], colour: u8) {
        let new = self.next_code as u16;
        self.longer[Self::place(code, colour)] = (new, Self::mark(colour));
        self.next_code += 1;
        let runs = &mut self.runs[usize::from(colour)];
        if string.len() == runs.len() && runs[runs.len() - 1] == code {
            runs.push(new);
        }
    }

    fn forget(&mut self) {
        self.next_code = self.first_code;
        self.longer.fill((0, 0));
        self.runs.iter_mut().for_each(|runs| runs.truncate(1));
    }
}

/// How many pixels, up to `most`, have the first one's colour.
fn run_at_start(pixels: &[u8], most: usize) -> usize {
    let alike = u128::from_le_bytes([pixels[0]; 16]);
    let (sixteens, rest) = pixels.as_chunks();
    let mut length = 0;
    for &sixteen in sixteens {
        let more = (u128::from_le_bytes(sixteen) ^ alike).trailing_zeros() as usize / 8;
        length += more;
        if (more < 16) | (length >= most) {
            return length.min(most);
        }
    }
    (length + rest.iter().take_while(|&&pixel| pixel == pixels[0]).count()).min(most)
}

/// Codes packed from the lowest bit up.
struct Bits {
    bytes: Vec<u8>,
    waiting: u64,
    count: u32,
}

impl Bits {
    fn push(&mut self, code: u16, bits: u32) {
        self.waiting |= u64::from(code) << self.count;
        self.count += bits;
        if self.count >= 48 {
            self.bytes.extend_from_slice(&self.waiting.to_le_bytes()[..6]);
            self.waiting >>= 48;
            self.count -= 48;
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.waiting.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn decoded(compressed: Vec<u8>, width: u16) -> Vec<u8> {
        let mut encoder = gif::Encoder::new(Vec::new(), width, 1, &[0; 768]).unwrap();
        let frame = gif::Frame { width, height: 1, buffer: compressed.into(), ..gif::Frame::default() };
        encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
        let file = encoder.into_inner().unwrap();
        let mut options = gif::DecodeOptions::new();
        options.check_lzw_end_code(true);
        options.read_info(&file[..]).unwrap().read_next_frame().unwrap().unwrap().buffer.to_vec()
    }

    #[test]
    fn another_decoder_reads_back_any_runs_of_any_colours() {
        let mut random = rand::rngs::Xoshiro128PlusPlus::seed_from_u64(1);
        for length in (1..600).chain([20_000, 60_000].repeat(20)) {
            let colours = [1, 2, 3, 5, 100, 256][random.random_range(0..6)];
            let longest = [1, 3, 40, 3000][random.random_range(0..4)];
            let run = |_| vec![random.random_range(0..colours) as u8; random.random_range(1..=longest)];
            let pixels: Vec<u8> = (0..).flat_map(run).take(length).collect();
            assert_eq!(decoded(compress(&pixels, colours), length as u16), pixels);
        }
    }
}
