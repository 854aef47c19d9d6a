"""A saved model, printed so that it predicts without Encoder Lab: as SQL, or as a workbook of formulas."""
