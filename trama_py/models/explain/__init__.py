"""Reading a fitted model: its rules, coefficients, importance and residuals, as tables and as plots."""
