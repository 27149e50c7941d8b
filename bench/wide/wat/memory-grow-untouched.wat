;; A round adds one page and leaves it alone.
(func $round (result i32) (memory.grow (i32.const 1)))
