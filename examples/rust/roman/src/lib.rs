/// Writes a number below 40 in Roman numerals.
pub fn numeral(mut number: u8) -> String {
    let mut text = String::new();
    for (value, letters) in [(10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")] {
        while number >= value {
            text += letters;
            number -= value;
        }
    }
    text
}

#[test]
fn subtracts_before_a_larger_letter() {
    assert_eq!(numeral(14), "XIV");
}
