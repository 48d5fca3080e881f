;; Boehm's collector is conservative, and call/cc copies the C stack, here from inside `sort`.
(use-modules (ice-9 threads))

(define (factorial n) (if (zero? n) 1 (* n (factorial (- n 1)))))
(define kept (map (lambda (n) (number->string (factorial n))) (iota 600)))
(gc)
(write (apply + (map string-length kept)))

(let ((again #f) (rounds 0))
  (write (sort (vector 3 1 2)
               (lambda (a b)
                 (call/cc (lambda (here) (set! again (or again here))))
                 (< a b))))
  (set! rounds (+ rounds 1))
  (when (< rounds 4) (gc) (again #f)))

(write (map join-thread (map (lambda (n) (call-with-new-thread (lambda () (gc) (modulo (factorial n) 1009)))) '(500 700))))
(write (catch #t (lambda () (string-ref "" 1)) (lambda (key . rest) key)))
(exit 3)
