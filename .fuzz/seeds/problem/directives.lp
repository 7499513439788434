#const n=4.
num(1..n). #show queen/2. block(1,1).
