* nearest-neighbor. It minimizes the number of rows in the lesson.
* v_show_0: show state 0
* v_show_1: show state 1
* v_show_2: show state 2
* v_show_3: show state 3
* v_show_4: show state 4
* v_show_5: show state 5
* goal_objective: objective
* c_l_rows_0_: rows[0]
* c_l_rows_1_: rows[1]
* c_l_rows_2_: rows[2]
* c_l_rows_3_: rows[3]
* c_l_rows_4_: rows[4]
* c_l_rows_5_: rows[5]
* c_l_rows_6_: rows[6]
* c_l_rows_7_: rows[7]
* c_l_rows_8_: rows[8]
* c_l_rows_9_: rows[9]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME stripes-3-nearest-neighbor FREE
ROWS
 N  goal_objective
 G  c_l_rows_0_
 G  c_l_rows_1_
 G  c_l_rows_2_
 G  c_l_rows_3_
 G  c_l_rows_4_
 G  c_l_rows_5_
 G  c_l_rows_6_
 G  c_l_rows_7_
 G  c_l_rows_8_
 G  c_l_rows_9_
COLUMNS
     v_show_0 goal_objective 1
     v_show_0 c_l_rows_0_ 1
     v_show_0 c_l_rows_1_ 1
     v_show_0 c_l_rows_2_ 1
     v_show_1 goal_objective 1
     v_show_1 c_l_rows_0_ 1
     v_show_1 c_l_rows_1_ 1
     v_show_1 c_l_rows_2_ 1
     v_show_1 c_l_rows_3_ 1
     v_show_1 c_l_rows_5_ -1
     v_show_2 goal_objective 1
     v_show_2 c_l_rows_1_ -1
     v_show_2 c_l_rows_3_ -1
     v_show_2 c_l_rows_4_ 1
     v_show_2 c_l_rows_5_ 1
     v_show_2 c_l_rows_7_ -1
     v_show_3 goal_objective 1
     v_show_3 c_l_rows_2_ -1
     v_show_3 c_l_rows_4_ 1
     v_show_3 c_l_rows_6_ 1
     v_show_3 c_l_rows_8_ -1
     v_show_3 c_l_rows_9_ -1
     v_show_4 goal_objective 1
     v_show_4 c_l_rows_0_ 1
     v_show_4 c_l_rows_6_ -1
     v_show_4 c_l_rows_7_ 1
     v_show_4 c_l_rows_8_ 1
     v_show_4 c_l_rows_9_ 1
     v_show_5 goal_objective 1
     v_show_5 c_l_rows_0_ 1
     v_show_5 c_l_rows_7_ 1
     v_show_5 c_l_rows_9_ 1
RHS
     RHS c_l_rows_0_ 1
     RHS c_l_rows_1_ 0
     RHS c_l_rows_2_ 0
     RHS c_l_rows_3_ 0
     RHS c_l_rows_4_ 1
     RHS c_l_rows_5_ 0
     RHS c_l_rows_6_ 0
     RHS c_l_rows_7_ 0
     RHS c_l_rows_8_ 0
     RHS c_l_rows_9_ 0
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 BV BOUND v_show_3
 BV BOUND v_show_4
 BV BOUND v_show_5
ENDATA
