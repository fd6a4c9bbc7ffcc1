//! Where the sites of the hexagonal lattice lie in a picture.

/// Rows of hexagons, each `scale` pixels wide. Those at the edges are stretched to fill a rectangle.
#[derive(Clone, Copy)]
pub struct Honeycomb {
    /// Columns and rows.
    pub size: [usize; 2],
    /// How far the first row and the second are shifted to the right, in sites.
    pub shifts: [f64; 2],
    pub row_spacing: f64,
}

/// The nearest column or row to a pixel, and its squared distance along that axis.
type Nearest = (usize, f64);

impl Honeycomb {
    /// Its width and height in pixels.
    pub fn pixels(&self, scale: usize) -> [usize; 2] {
        let height = (self.size[1] * scale) as f64 * self.row_spacing;
        [self.size[0] * scale + scale / 2, height.round() as usize]
    }

    /// From the corner, in the width of a site.
    pub fn middle_of_first_site(&self) -> [f64; 2] {
        [0.5 + self.shifts[0], 0.5 * self.row_spacing]
    }

    /// In the first row and in the second.
    fn columns_at(&self, x: usize, scale: usize) -> [Nearest; 2] {
        self.shifts.map(|shift| {
            let at = (x as f64 + 0.5) / scale as f64 - 0.5 - shift;
            let column = (at.round() as usize).min(self.size[0] - 1);
            (column, (at - column as f64).powi(2))
        })
    }

    /// Above the pixel and below it.
    fn rows_at(&self, y: usize, scale: usize) -> [Nearest; 2] {
        let at = (y as f64 + 0.5) / scale as f64 / self.row_spacing - 0.5;
        [at.floor(), at.ceil()].map(|row| {
            let row = (row as usize).min(self.size[1] - 1);
            (row, ((at - row as f64) * self.row_spacing).powi(2))
        })
    }

    fn nearer(columns: [Nearest; 2], rows: [Nearest; 2]) -> [usize; 2] {
        let [above, below] = rows.map(|(row, down)| ([columns[row % 2].0, row], columns[row % 2].1 + down));
        if above.1 <= below.1 { above.0 } else { below.0 }
    }

    /// The column and row under a pixel, if it lies on them.
    pub fn site_under(&self, [x, y]: [usize; 2], scale: usize) -> Option<[usize; 2]> {
        let [width, height] = self.pixels(scale);
        let is_inside = self.size[0] > 0 && x < width && y < height;
        is_inside.then(|| Self::nearer(self.columns_at(x, scale), self.rows_at(y, scale)))
    }

    /// The number of the site under each pixel, both row by row.
    pub fn sites_under_pixels(&self, scale: usize) -> Vec<u32> {
        let [width, height] = self.pixels(scale);
        let columns: Vec<_> = (0..width).map(|x| self.columns_at(x, scale)).collect();
        let mut pixels = Vec::with_capacity(width * height);
        for rows in (0..height).map(|y| self.rows_at(y, scale)) {
            let under = columns.iter().map(|&columns| Self::nearer(columns, rows));
            pixels.extend(under.map(|[column, row]| (row * self.size[0] + column) as u32));
        }
        pixels
    }
}
