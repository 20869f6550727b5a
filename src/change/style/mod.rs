//! Style sheets, rule by rule.
