//! What every reader of XML needs.

use morula_base::limits;

/// Where elements are nested past the limit. The parser recurses, so this is found first.
pub fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, _) in text.match_indices('<') {
        let tag = text[at + 1..].split('<').next().unwrap_or("");
        if tag.starts_with(['!', '?']) || tag.contains("/>") {
            continue;
        }
        depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        if depth > 2 * limits::NESTING {
            return Some(at);
        }
    }
    None
}
