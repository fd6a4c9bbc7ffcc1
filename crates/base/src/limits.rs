//! The limits that `docs/limits.md` states. Input past one is refused before anything is allocated.

pub const AXIS: usize = 1 << 20;
pub const SITES: usize = 1 << 30;
/// A label has 24 bits for its cell's slot.
pub const LIVING_CELLS: usize = 16_000_000;
pub const CELLS_EVER: u32 = 4_000_000_000;
/// A label has 7 bits for its kind.
pub const KINDS: usize = 120;
/// A site's expiry step, up to 65,535 later, must fit an `i32`.
pub const STEPS: u32 = 2_000_000_000;
pub const ACTIVITY: f64 = 65_535.0;
/// Sums of this many 2^-17ths over 80 neighbours fit an `i64`.
pub const ADHESION: f64 = 1e11;
pub const FIELDS: usize = 64;
/// Of one kind. A cell has a bit for each.
pub const TRIGGERS: usize = 64;
/// Carved out of one placed cell.
pub const PARTS: usize = 32;
pub const SPECIES: usize = 256;
pub const TREE_DEPTH: usize = 32;
pub const NAME_BYTES: usize = 80;
/// Of one kind, or of the scene. Stiff ones are solved with a full matrix.
pub const EQUATIONS: usize = 1_000;
pub const SBML_SYMBOLS: usize = 10_000;
/// Of all of an SBML model's formulas, with its functions, reactions and rules written out.
pub const SBML_TERMS: usize = 1_000_000;
pub const SBML_DEPTH: usize = 200;
pub const FORMULA_TOKENS: usize = 2_000;
/// Brackets in a scene or formula, and elements in an imported file.
pub const NESTING: usize = 100;
pub const SCENE_BYTES: u64 = 16 << 20;
pub const DATA_BYTES: u64 = 2 << 30;
pub const SWEEP_RUNS: usize = 1_000_000;
