//! The public face of a scene.

use std::path::Path;

use morula_scene::Document;

use crate::error::Result;

/// The description of an experiment: RON text, with the input files that it names.
///
/// ```
/// let mut scene = morula::Scene::new(&[60, 60], 20.0, 100);
/// scene.add_kind("cell", "(volume: (target: 100, strength: 20))")?;
/// scene.add_cells(r#"Scatter(kind: "cell", count: 3)"#)?;
/// scene.set("kinds.cell.act", "(max: 20, strength: 200)")?;
/// assert!(scene.check()?.contains("3 cells"));
/// # Ok::<(), morula::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene(pub(crate) Document);

impl Scene {
    /// A scene with closed edges and no kinds yet.
    pub fn new(size: &[u32], temperature: f64, steps: u32) -> Scene {
        Scene(Document::new(size, temperature, steps))
    }

    /// Reads a scene file. The paths in it are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Scene> {
        Ok(Scene(Document::load(path)?))
    }

    /// A scene from RON text. The paths in it are relative to the working directory.
    pub fn from_text(text: &str) -> Scene {
        Scene(Document::from_text(text))
    }

    /// The RON text, with every change made so far.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Replaces or adds the value at a path such as `kinds.stem.act.max`. The value is RON.
    pub fn set(&mut self, path: &str, value: impl std::fmt::Display) -> Result<&mut Scene> {
        self.0.set(path, value)?;
        Ok(self)
    }

    /// Adds a kind, written as in the scene's `kinds`.
    pub fn add_kind(&mut self, name: &str, kind: &str) -> Result<&mut Scene> {
        self.0.add_kind(name, kind)?;
        Ok(self)
    }

    /// Adds a placement, written as in the scene's `cells`.
    pub fn add_cells(&mut self, placement: &str) -> Result<&mut Scene> {
        self.0.add_cells(placement)?;
        Ok(self)
    }

    /// Validates the scene, and says what it holds and how much memory it needs.
    pub fn check(&self) -> Result<String> {
        Ok(self.0.check()?)
    }

    /// The scene and its input files as one block of bytes, to send to another machine.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }

    /// The scene that [`Scene::to_bytes`] packed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Scene> {
        Ok(Scene(Document::from_bytes(bytes)?))
    }
}
