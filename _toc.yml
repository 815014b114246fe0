format: jb-book
root: book/index
parts:
  - caption: The appendix
    chapters:
      - file: book/symbols
      - file: book/setting
      - file: book/dirichlet
      - file: book/theorem-1
      - file: book/theorem-2
      - file: book/theorem-3
      - file: book/between-the-bounds
      - file: book/experiments
  - caption: In practice
    chapters:
      - file: book/measures
      - file: book/your-predictions
      - file: book/your-loss
      - file: book/real-data
      - file: book/what-works
      - file: book/regression
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/reproduce
      - file: book/accuracy-and-speed
      - file: book/api
      - file: book/references
