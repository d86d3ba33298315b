"""The screens of a study's participant. They hide the grading, and lead nowhere else in Banco."""
