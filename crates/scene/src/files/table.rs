//! CSV as spreadsheets save it: any common separator, decimal commas, title rows, blank rows and stray spaces.

use std::ops::Range;

use crate::report;

/// A header is looked for among this many first rows.
const TITLE_ROWS: usize = 50;

pub struct Table<'a> {
    file: &'a str,
    text: &'a str,
    separator: u8,
    pub header: Row,
    pub rows: Vec<Row>,
    has_decimal_commas: bool,
    has_decimal_points: bool,
}

#[derive(Clone)]
pub struct Row {
    /// Where it starts in the text.
    pub start: usize,
    fields: csv::StringRecord,
}

impl Row {
    /// A field without the spaces around it; empty past the row's end.
    pub fn get(&self, column: usize) -> &str {
        self.fields.get(column).unwrap_or("").trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}')
    }

    /// A field as text, without the apostrophe that keeps a spreadsheet from taking it for a formula.
    pub fn text(&self, column: usize) -> &str {
        from_text(self.get(column))
    }

    pub fn is_comment(&self) -> bool {
        // A spreadsheet's `#N/A` or `#DIV/0!` is a wrong value, not a comment.
        let is_error = |rest: &str| {
            !rest.is_empty() && self.width() > 1 && rest.chars().all(|c| c.is_ascii_uppercase() || "#/0!?".contains(c))
        };
        self.get(0).strip_prefix('#').is_some_and(|rest| !is_error(rest)) || self.get(0).starts_with("//")
    }

    pub fn width(&self) -> usize {
        (0..self.fields.len()).rfind(|&column| !self.get(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.get(column))
    }

    /// The first column with one of these names, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.fields().position(|field| plain(field) == plain(name)))
    }
}

/// A column's name without its case, and with spaces and dashes as `_`.
pub fn plain(name: &str) -> String {
    name.trim_start_matches(['#', ' ']).to_lowercase().replace([' ', '-'], "_")
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> + '_ {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let placed = move |fields: csv::StringRecord| {
        let from = fields.position().map_or(0, |position| position.byte() as usize);
        Row { start: text.len() - text[from..].trim_start_matches('\n').len(), fields }
    };
    // Reading from text in memory, with rows of any length, cannot fail.
    reader.into_records().flatten().map(placed).filter(|row| row.width() > 0)
}

impl<'a> Table<'a> {
    /// Reads from the first row that `is_header` accepts. `wanted` describes that row, for when there is none.
    pub fn read(file: &'a str, text: &'a str, wanted: &str, is_header: impl Fn(&Row) -> bool) -> Result<Self, String> {
        let mut table = Self::read_headless(file, text, wanted, is_header)?;
        table.rows.retain(|row| !row.fields().eq(table.header.fields()));
        Ok(table)
    }

    /// The same, but the first row is also among the `rows`.
    pub fn read_headless(
        file: &'a str,
        text: &'a str,
        wanted: &str,
        is_header: impl Fn(&Row) -> bool,
    ) -> Result<Self, String> {
        let candidates = [b',', b';', b'\t', b'|'].into_iter().filter_map(|separator| {
            let (skipped, header) =
                rows(text, separator).take(TITLE_ROWS).enumerate().find(|(_, row)| is_header(row))?;
            Some((header.start, std::cmp::Reverse(header.width()), separator, skipped))
        });
        let Some((_, _, separator, skipped)) = candidates.min() else {
            return Err(report::at(file, text, 0..text.len(), &format!("expected {wanted}")));
        };
        let mut all = rows(text, separator).skip(skipped);
        let header = all.next().expect("it was found above");
        let rows: Vec<Row> = [header.clone()].into_iter().chain(all.filter(|row| !row.is_comment())).collect();
        let decimal = |mark: char, field: &str| field.contains(mark) && field.replace(mark, ".").parse::<f64>().is_ok();
        let sure = |mark: char| {
            rows.iter().flat_map(Row::fields).any(|field| decimal(mark, field) && !could_be_grouped(field))
        };
        Ok(Table { file, text, separator, has_decimal_commas: sure(','), has_decimal_points: sure('.'), header, rows })
    }

    fn span(&self, row: &Row, column: usize) -> Range<usize> {
        let line = self.text[row.start..].lines().next().unwrap_or("");
        let mut quoted = false;
        let separates = |c: char| {
            quoted ^= c == '"';
            !quoted && c == char::from(self.separator)
        };
        let lengths: Vec<usize> = line.split(separates).map(str::len).collect();
        let start = row.start + lengths.iter().take(column).map(|length| length + 1).sum::<usize>().min(line.len());
        start..start + lengths.get(column).unwrap_or(&0)
    }

    pub fn report(&self, row: &Row, column: usize, message: &str) -> String {
        report::at(self.file, self.text, self.span(row, column), message)
    }

    /// Refuses a row with values past the header's last column: its fields may have shifted.
    pub fn check_width(&self, row: &Row) -> Result<(), String> {
        let columns = self.header.width();
        if row.width() <= columns {
            return Ok(());
        }
        Err(self.report(row, columns, &format!("this row has {} values for {columns} columns", row.width())))
    }

    /// A field's number; `None` if it is empty or says `skip`.
    pub fn number(&self, row: &Row, column: usize) -> Result<Option<f64>, String> {
        let field = row.get(column);
        if field.is_empty() || field.eq_ignore_ascii_case("skip") {
            return Ok(None);
        }
        let is_doubtful = if field.contains('.') {
            self.has_decimal_commas
        } else {
            !self.has_decimal_commas && (self.separator != b';' || self.has_decimal_points)
        };
        if is_doubtful && could_be_grouped(field) {
            let message =
                format!("`{field}` may have a decimal mark or a thousands separator: write it without the latter");
            return Err(self.report(row, column, &message));
        }
        match field.replace(',', ".").replace('\u{2212}', "-").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(self.report(row, column, &format!("`{field}` is not a finite number"))),
        }
    }

    pub fn required(&self, row: &Row, column: usize) -> Result<f64, String> {
        self.number(row, column)?
            .ok_or_else(|| self.report(row, column, &format!("`{}` is missing", self.header.get(column))))
    }

    pub fn whole(&self, row: &Row, column: usize) -> Result<i64, String> {
        match self.required(row, column)? {
            number if number.fract() == 0.0 && number.abs() < 9e15 => Ok(number as i64),
            _ => Err(self.report(row, column, &format!("`{}` is not a whole number", row.get(column)))),
        }
    }

    /// Reads every row, and gathers the mistakes.
    pub fn each<T>(&self, mut read: impl FnMut(&Row) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut values = Vec::new();
        let mut mistakes = Vec::new();
        for row in &self.rows {
            match self.check_width(row).and_then(|()| read(row)) {
                Ok(value) => values.push(value),
                Err(mistake) if mistakes.len() <= report::MOST_SHOWN => mistakes.push(mistake),
                Err(_) => break,
            }
        }
        if mistakes.is_empty() { Ok(values) } else { Err(report::join(mistakes)) }
    }
}

/// `1,234` or `1.234`: a thousand and more, or one and a bit.
fn could_be_grouped(field: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    field.trim_start_matches(['-', '+']).split_once([',', '.']).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3 && digits(head) && digits(tail)
    })
}

/// A name as a CSV field. An apostrophe keeps a spreadsheet from running it as a formula.
pub fn as_text(name: &str) -> std::borrow::Cow<'_, str> {
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}").into() } else { name.into() }
}

/// The name that [`as_text`] was given.
pub fn from_text(field: &str) -> &str {
    field.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Result<Vec<[f64; 2]>, String> {
        let table = Table::read("t.csv", text, "x and y", |row| row.find(&["x"]).is_some())?;
        table.each(|row| Ok([table.required(row, 0)?, table.required(row, 1)?]))
    }

    #[test]
    fn spreadsheet_forms_read_alike() {
        for text in [
            "x,y\n1.5,-2\n",
            "sep=;\nX;Y\n1,5;\u{2212}2\n;\n",
            "My cells, day 1\n\n x \t y\n1.500\t-2.0",
            "x,y,\n\"1,5\",-2,\n\nx,y\n# done",
            "x;y\n1,500;-2",
        ] {
            assert_eq!(numbers(text), Ok(vec![[1.5, -2.0]]), "{text}");
        }
    }

    #[test]
    fn doubtful_rows_are_refused_with_their_line() {
        for text in [
            "x,y\n\n\"1,234\",2",
            "x;y\n0,5;1\n1.234;2",
            "x,y\n1,2\n1,5,2",
            "x,y\n1,2\n1,nan",
            "x,y\n1,2\n#N/A,2",
            "x,y\n1,2\n1",
        ] {
            assert!(numbers(text).unwrap_err().contains("t.csv:3:"), "{text}");
        }
    }
}
