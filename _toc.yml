format: jb-book
root: book/intro
parts:
  - caption: The problem
    chapters:
      - file: book/playground
      - file: book/formulation
      - file: book/gradient
      - file: book/hessian
      - file: book/gauss-newton
      - file: book/direct
  - caption: Iterating
    chapters:
      - file: book/descent
      - file: book/line-search
      - file: book/sgd
      - file: book/conjugate-gradients
      - file: book/cg-in-practice
      - file: book/newton-lbfgs
  - caption: Experiments
    chapters:
      - file: book/students
      - file: book/hands
      - file: book/regularisation
      - file: book/own-data
      - file: book/out-of-core
      - file: book/multi-target
  - caption: Reference
    chapters:
      - file: book/reference/prerequisites
      - file: book/reference/notation
      - file: book/reference/glossary
      - file: book/reference/errata
      - file: book/reference/lsqr
      - file: book/reference/browser
      - file: book/reference/api
      - file: book/reference/dask
      - file: book/reference/accuracy
      - file: book/reference/benchmarks
      - file: book/reference/bibliography
      - file: book/reference/contributing
