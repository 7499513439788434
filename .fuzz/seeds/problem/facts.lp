%* c *% num(1..3). num(4).
block(1,2). queen(2,4).
