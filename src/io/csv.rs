//! The writing of CSV.

/// Someone's text as a field that a spreadsheet will not run as a formula.
pub fn text_field(text: &str) -> String {
    let looks_like_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse().is_ok_and(f64::is_finite);
    let prefix = if looks_like_formula { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{prefix}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{prefix}{text}")
    }
}
