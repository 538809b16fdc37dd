"""Changed code that no test ran, by the coverage reports that the user gives."""
