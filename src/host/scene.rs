//! The public face of a scene.

use std::path::Path;

use morula_scene::Document;
use morula_scene::model::group::Group;
use morula_scene::report::Finding;
use morula_scene::vocabulary::Vocabulary;

use crate::cells::parameters::{Declaration, Parameters};
use crate::error::Result;
use crate::potts::term::CellTerm;
use crate::potts::terms::BUILT_IN;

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
    pub(crate) fn with_built_in_behaviours(mut document: Document) -> Scene {
        for added in BUILT_IN {
            document.declare(added).expect("the built-in behaviours have names of their own");
        }
        Scene(document)
    }

    /// A scene with closed edges and no kinds yet.
    pub fn new(size: &[u32], temperature: f64, steps: u32) -> Scene {
        Scene::with_built_in_behaviours(Document::new(size, temperature, steps))
    }

    /// Reads a scene file. The paths in it are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Scene> {
        Ok(Scene::with_built_in_behaviours(Document::load(path)?))
    }

    /// A scene from RON text. The paths in it are relative to the working directory.
    pub fn from_text(text: &str) -> Scene {
        Scene::with_built_in_behaviours(Document::from_text(text))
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

    /// Lets the scene's kinds have the behaviour that `T` declares. Its parameters then work wherever Morula's own
    /// do, and a cell's values are in its [`Parameters<T>`]. A name that is taken is an error.
    ///
    /// ```
    /// use morula::{Behaviour, Declaration, Member, Scene};
    ///
    /// struct Weight;
    ///
    /// impl Declaration for Weight {
    ///     const BEHAVIOUR: Behaviour =
    ///         Behaviour::new("weight", "Cells sink.", &[Member::new("mass", "Of one site.").at_least(0.0)]);
    /// }
    ///
    /// let mut scene = Scene::new(&[60, 60], 20.0, 100);
    /// scene.declare::<Weight>()?.add_kind("cell", "(weight: (mass: -1))")?;
    /// assert!(scene.check().unwrap_err().to_string().contains("`weight.mass` must be at least 0"));
    /// # Ok::<(), morula::Error>(())
    /// ```
    pub fn declare<T: Declaration>(&mut self) -> Result<&mut Scene> {
        self.0.declare(Parameters::<T>::ADDED)?;
        Ok(self)
    }

    /// Declares `T`, as [`Scene::declare`] does, and adds its energy for the cells that have the behaviour. Every
    /// simulation that starts from this scene has the term.
    pub fn add_term<T: CellTerm + Declaration>(&mut self) -> Result<&mut Scene> {
        self.0.declare(Parameters::<T>::TERM)?;
        Ok(self)
    }

    /// Declares all that another scene does.
    pub(crate) fn declare_like(&mut self, other: &Scene) -> Result<()> {
        for group in other.0.behaviours().all() {
            if let Group::Added(added) = group
                && self.0.behaviours().find(group.name()).is_none()
            {
                self.0.declare(added)?;
            }
        }
        Ok(())
    }

    /// Validates the scene, and says what it holds and how much memory it needs.
    pub fn check(&self) -> Result<String> {
        Ok(self.0.check()?)
    }

    /// Validates the scene, and lists what in it is valid but almost surely not meant. Each warning is ready to show.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let mut scene = self.0.clone();
        scene.model()?;
        Ok(scene.warnings())
    }

    /// Its mistakes or else its warnings, with their places, for an editor.
    #[doc(hidden)]
    pub fn findings(&self) -> Vec<Finding> {
        self.0.findings()
    }

    /// All that it could say, for an editor.
    #[doc(hidden)]
    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary::new(self.0.behaviours())
    }

    /// The manual's table of the parameters that its kinds can have.
    #[doc(hidden)]
    pub fn parameter_table(&self) -> String {
        self.0.behaviours().table()
    }

    /// The names of its `measures`.
    #[doc(hidden)]
    pub fn measures(&self) -> Result<Vec<String>> {
        Ok(self.0.clone().model()?.measures.into_iter().map(|(name, _)| name).collect())
    }

    /// The scene and its input files as one block of bytes, to send to another machine.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }

    /// The scene that [`Scene::to_bytes`] packed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Scene> {
        Ok(Scene::with_built_in_behaviours(Document::from_bytes(bytes)?))
    }
}
