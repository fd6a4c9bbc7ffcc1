//! A camera that goes round the lattice, with z upwards.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use morula_base::space::Space;

/// From the top of the stage to its bottom.
pub const FIELD_OF_VIEW: f32 = 0.5;
const RADIANS_A_PIXEL: f32 = 0.006;

pub struct Orbit {
    /// The eye's direction: round from the x axis, and up from the floor.
    azimuth: f32,
    elevation: f32,
    /// 1 fits the lattice to the stage.
    magnification: f32,
    /// From the lattice's middle to the place that is looked at.
    pan: Vec3,
}

impl Default for Orbit {
    fn default() -> Orbit {
        Orbit { azimuth: -1.0, elevation: 0.5, magnification: 1.0, pan: Vec3::ZERO }
    }
}

/// The smallest ball that holds the lattice.
pub struct Ball {
    pub middle: Vec3,
    pub radius: f32,
}

impl Ball {
    pub fn around(space: &Space) -> Ball {
        let size = IVec3::from(space.size).as_vec3();
        Ball { middle: (size - 1.0) / 2.0, radius: size.length() / 2.0 }
    }
}

impl Orbit {
    pub fn fit(&mut self) {
        self.magnification = 1.0;
        self.pan = Vec3::ZERO;
    }

    pub fn turn(&mut self, pixels: Vec2) {
        self.azimuth -= pixels.x * RADIANS_A_PIXEL;
        self.elevation = (self.elevation + pixels.y * RADIANS_A_PIXEL).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn zoom(&mut self, notches: f32) {
        self.magnification = (self.magnification * 1.15_f32.powf(notches)).clamp(0.25, 200.0);
    }

    pub fn pan(&mut self, space: &Space, stage: [usize; 2], pixels: Vec2) {
        self.pan -= self.rotation() * slope(stage, pixels).extend(0.0) * self.distance(space, stage);
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_z(self.azimuth + FRAC_PI_2) * Quat::from_rotation_x(FRAC_PI_2 - self.elevation)
    }

    pub fn towards_eye(&self) -> Vec3 {
        self.rotation() * Vec3::Z
    }

    pub fn distance(&self, space: &Space, stage: [usize; 2]) -> f32 {
        let narrowest = stage[0].min(stage[1]) as f32;
        let half_angle = slope(stage, Vec2::X * narrowest / 2.0).x.atan();
        Ball::around(space).radius / half_angle.sin() / self.magnification
    }

    pub fn camera(&self, space: &Space, stage: [usize; 2]) -> Transform {
        let eye = Ball::around(space).middle + self.pan + self.towards_eye() * self.distance(space, stage);
        Transform::from_translation(eye).with_rotation(self.rotation())
    }

    /// From the eye through a pixel of the stage.
    pub fn ray(&self, space: &Space, stage: [usize; 2], pixel: Vec2) -> Ray3d {
        let camera = self.camera(space, stage);
        let from_middle = pixel - Vec2::from(stage.map(|pixels| pixels as f32)) / 2.0;
        let direction = camera.rotation * slope(stage, from_middle).extend(-1.0);
        Ray3d::new(camera.translation, Dir3::new(direction).unwrap_or(camera.forward()))
    }
}

/// What some pixels span, rightwards and upwards, at a distance of 1 from the eye.
fn slope(stage: [usize; 2], pixels: Vec2) -> Vec2 {
    Vec2::new(pixels.x, -pixels.y) * 2.0 * (FIELD_OF_VIEW / 2.0).tan() / stage[1] as f32
}
