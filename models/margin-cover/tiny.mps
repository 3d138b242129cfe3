* margin-cover. A relaxation. It minimizes the number of rows in the lesson.
* v_show_0: show state 0
* v_show_1: show state 1
* goal_objective: objective
* c_l_rows_0_: rows[0]
* c_l_rows_1_: rows[1]
* c_l_rows_2_: rows[2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME stripes-2-margin-margin-cover FREE
ROWS
 N  goal_objective
 G  c_l_rows_0_
 G  c_l_rows_1_
 G  c_l_rows_2_
COLUMNS
     v_show_0 goal_objective 1
     v_show_0 c_l_rows_0_ 1
     v_show_0 c_l_rows_1_ 1
     v_show_1 goal_objective 1
     v_show_1 c_l_rows_0_ 1
     v_show_1 c_l_rows_2_ 1
RHS
     RHS c_l_rows_0_ 1
     RHS c_l_rows_1_ 1
     RHS c_l_rows_2_ 1
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
ENDATA
