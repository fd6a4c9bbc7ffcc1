//! The ways of placing cells.

use super::*;

forms! {
    enum Placement {
        /// One cell in the shape of a box.
        Box: Form("Box");
        /// Boxes in rows and columns.
        Grid: Form("Grid");
        /// A round clump of boxes.
        Blob: Form("Blob");
        /// Round cells at random free places.
        Scatter: Form("Scatter");
        /// A round cell for each row of a table.
        Csv: Form("Csv");
        /// The boxes of a CompuCell3D file.
        Pif: Form("Pif");
        /// A cell for each label of an image.
        Image: Form("Image");
    }
    struct Box {
        /// The cell's kind.
        kind: Name(KINDS), required();
        /// Its first corner.
        from: list(Number), required(), of(LENGTH);
        /// Its extent along each axis.
        size: list(Number), required(), of(LENGTH);
    }
    struct Grid {
        /// The cells' kinds, drawn by weight.
        kinds: map(KINDS, Number), required();
        /// The side of a cell.
        side: PerAxis, required(), of(LENGTH);
        /// The distance from one cell to the next.
        pitch: PerAxis, default("side"), of(LENGTH);
        /// The corner of the first cell.
        from: list(Number), default("the origin"), of(LENGTH);
        /// How many cells there are along each axis.
        count: PerAxis, default("as many as fit");
    }
    struct Blob {
        /// The cells' kinds, drawn by weight.
        kinds: map(KINDS, Number), required();
        /// The side of a cell.
        side: PerAxis, required(), of(LENGTH);
        /// The distance from one cell to the next.
        pitch: PerAxis, default("side"), of(LENGTH);
        /// The corner of the grid that the cells are taken from.
        from: list(Number), of(LENGTH);
        /// The middle of the clump.
        centre: list(Number), default("the lattice's middle"), of(LENGTH);
        /// It has the cells whose centres are this near.
        radius: Number, of(LENGTH);
        /// In place of `radius`, it has this many cells.
        count: Number;
    }
    struct Scatter {
        /// The cells' kind.
        kind: Name(KINDS), required();
        /// How many are placed. In the timeline it may be drawn, as `"poisson(0.3)"`.
        count: Formula(Scope::Scene), required();
        /// The first corner of the region.
        from: list(Number), default("the origin"), of(LENGTH);
        /// The region's extent along each axis.
        size: list(Number), default("up to the far edges"), of(LENGTH);
        /// Whether fewer will do when there is no room.
        or_fewer: Flag, default(false);
    }
    struct Csv {
        /// A table with `x`, `y`, perhaps `z` and `kind`, and any parameters.
        path: Text, required();
        /// The kind of the rows that name none.
        kind: Name(KINDS);
        /// What the positions are multiplied by.
        scale: PerAxis, default(1), of(LENGTH);
        /// What is then added to them.
        offset: PerAxis, default(0), of(LENGTH);
        /// A table of links between these cells.
        links: Text;
        /// The columns that are not read.
        ignore: list(Text);
    }
    struct Pif {
        /// The PIF file.
        path: Text, required();
        /// Whether each line begins with the id of a cluster.
        clusters: Flag, default(false);
    }
    struct Image {
        /// A PNG, a TIFF stack or a `.npy` array of labels.
        path: Text, required();
        /// The kind of the cells that no table gives one.
        kind: Name(KINDS);
        /// A table of each `label`, with its `kind` and any parameters.
        table: Text;
        /// A table of links between these cells.
        links: Text;
        /// The columns of the table that are not read.
        ignore: list(Text);
        /// Where the corner of an image lies that is smaller than the lattice.
        from: list(Number), of(LENGTH);
    }
}
