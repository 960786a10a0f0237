// Package meter measures what a set of range instances costs: its GPU time, its span, its CPU-only time.
//
// The plain way is to visit every op of every instance. With nested ranges that visits an op once per level, and
// 100,000 unclosed ranges over a million kernels would never finish. So the meter prepares the ops once, and then
// measures an instance in a time that hardly depends on how many it owns. Three ideas do that.
//
// # Lanes
//
// A lane is the ops that one thread launched on one GPU, in the order of their launches. A range owns what was
// launched while it was open, so in each lane it owns one unbroken run, which two searches find. Take six kernels:
//
//	position    0        1        2        3        4        5
//	launched    1        2        3        4        5        6
//	ran       10-20    20-30    25-40    40-45    50-60    60-62
//	duration   10       10       15        5       10        2
//
// A range that is open from 2 to 6 owns positions 1 to 4. Most ranges search one lane or none: see outlook.
//
// # Marks
//
// The sum of a run's durations is a difference of two running totals. Its GPU time is a union, which is not:
// kernels 1 and 2 overlap, and cover 20 together, not 25. But between two ops that do not overlap, the running
// union can be cut just like a sum. A mark is such a place, with the totals of all ops before it:
//
//	position    0        1        2        3        4        5
//	mark        A        B                 C        D        E
//	sum         0       10                35       40       50
//	union       0       10                30       35       45
//
// There is no mark before position 2, since it would split the pair. Positions 1 to 4 lie between B and E, so their
// sum is 50 - 10 = 40, and their GPU time 45 - 10 = 35. Real marks stand about 32 ops apart, and the few ops
// between an end of the run and the nearest mark inside it are visited one by one. So are ops that overlap those
// of another lane, since that lane's may belong to the range or not.
//
// A run's span, from its first start to its last end, is no sum either. A segment tree over blocks of 32 ops gives
// it: here 20 to 60, in which the GPU was idle for 5.
//
// # Claims
//
// A row, such as all instances of one name, counts each op and each nanosecond once, though its instances may nest
// or cross. Instances come in order of start, so it is enough to remember up to when the row has counted a thread.
// That time is its claim. If a second instance is open from 4 to 7, the row has claimed all until 6, and so adds
// only what was launched from 6 to 7: position 5.
//
// # CPU time
//
// An instance's wall time is divided by whether its thread waited, and whether an op ran. Each thread has a ledger
// of those times, stored so that their length inside any span takes two look-ups.
package meter
