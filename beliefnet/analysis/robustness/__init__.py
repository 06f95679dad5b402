"""How sure an answer is: its sensitivity to the numbers, to the findings, and to numbers held loosely."""
