//! A table, a row at a time, also after a spreadsheet has saved it with other separators.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use morula_scene::files::table::from_text;

pub struct Rows {
    file: String,
    reader: csv::Reader<BufReader<File>>,
    record: csv::ByteRecord,
    pub header: Vec<String>,
}

impl Rows {
    pub fn open(folder: &Path, name: &str) -> Result<Rows, String> {
        let unreadable = |error| format!("cannot read {name}: {error}");
        let mut file = BufReader::new(File::open(folder.join(name)).map_err(unreadable)?);
        // No table's first column has any of them in its name.
        let separator = file.fill_buf().map_err(unreadable)?.iter().copied().find(|byte| b",;\t".contains(byte));
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).delimiter(separator.unwrap_or(b',')).from_reader(file);
        let mut rows = Rows { file: name.into(), reader, record: csv::ByteRecord::new(), header: Vec::new() };
        if rows.advance()? {
            rows.header = (0..rows.record.len()).map(|column| rows.text(column)).collect();
        }
        Ok(rows)
    }

    pub fn column(&self, name: &str) -> Result<usize, String> {
        let found = self.header.iter().position(|column| column == name);
        found.ok_or_else(|| format!("{}:1: there is no column `{name}`", self.file))
    }

    /// Goes to the next row that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool, String> {
        while self.reader.read_byte_record(&mut self.record).map_err(|error| format!("{}: {error}", self.file))? {
            if !self.record.as_slice().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn bytes(&self, column: usize) -> &[u8] {
        self.record.get(column).unwrap_or_default()
    }

    pub fn text(&self, column: usize) -> String {
        from_text(&String::from_utf8_lossy(self.bytes(column))).into()
    }

    /// `None` if the field is empty.
    pub fn number(&self, column: usize) -> Result<Option<f64>, String> {
        match self.text(column).trim() {
            "" => Ok(None),
            text => as_number(text).map(Some).ok_or_else(|| self.mistake(column, "is not a number")),
        }
    }

    pub fn whole(&self, column: usize) -> Result<u32, String> {
        let whole = str::from_utf8(self.bytes(column)).ok().and_then(|text| text.trim().parse().ok());
        whole.ok_or_else(|| self.mistake(column, "is not a whole number"))
    }

    pub fn mistake(&self, column: usize, cause: &str) -> String {
        let line = self.record.position().map_or(0, csv::Position::line);
        let field = self.text(column);
        format!("{}:{line}: `{}` {cause}", self.file, super::thinning::shortened(&field, 80))
    }
}

/// With a decimal point or comma. Differences between such numbers do not overflow.
pub fn as_number(text: &str) -> Option<f64> {
    let number = text.replace(',', ".").parse::<f64>().ok();
    number.filter(|number| number.is_finite()).map(|number| number.clamp(-1e300, 1e300))
}
