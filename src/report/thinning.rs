//! Choosing what fits.

use std::borrow::Cow;

/// Of a page, less some room for the notes on what was left out.
pub const MOST_BYTES: usize = 9_900_000;

/// At most `count` of the indices below `length`, evenly spaced. The last is among them, and then the first.
pub fn evenly(length: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(length);
    (0..count).map(move |index| if count == 1 { length - 1 } else { index * (length - 1) / (count - 1) })
}

/// Evenly spaced indices of items with these sizes, which together fit into `room`.
pub fn fitting(sizes: &[usize], room: usize) -> Vec<usize> {
    let mut count = sizes.len();
    loop {
        let needed: usize = evenly(sizes.len(), count).map(|index| sizes[index]).sum();
        if needed <= room {
            return evenly(sizes.len(), count).collect();
        }
        count = (count as f64 * room as f64 / needed as f64) as usize;
    }
}

/// The start of a text, with an ellipsis if there is more.
pub fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_fits_and_ends_with_the_last() {
        assert_eq!(fitting(&[10; 5], 50), [0, 1, 2, 3, 4]);
        assert_eq!(fitting(&[10; 5], 39), [0, 2, 4]);
        assert_eq!(fitting(&[10; 5], 10), [4]);
        assert!(fitting(&[10; 5], 9).is_empty());
    }
}
