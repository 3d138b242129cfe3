* budget-cover. A relaxation: at least this many states stay undetermined.
* v_show_0: show state 2
* v_show_1: show state 3
* v_show_2: show state 4
* v_missed_0: missed[0]
* v_missed_1: missed[1]
* v_missed_2: missed[2]
* v_survives_0: survives[0]
* v_survives_1: survives[1]
* v_survives_2: survives[2]
* v_survives_3: survives[3]
* v_survives_4: survives[4]
* v_survives_5: survives[5]
* v_survives_6: survives[6]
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
* c_l_rows_10_: rows[10]
* c_l_rows_11_: rows[11]
* c_l_rows_12_: rows[12]
* c_l_rows_13_: rows[13]
* c_l_rows_14_: rows[14]
* c_u_budget_: budget
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-4-budget-cover FREE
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
 G  c_l_rows_10_
 G  c_l_rows_11_
 G  c_l_rows_12_
 G  c_l_rows_13_
 G  c_l_rows_14_
 L  c_u_budget_
COLUMNS
     v_show_0 c_l_rows_4_ 1
     v_show_0 c_u_budget_ 1
     v_show_1 c_l_rows_0_ 1
     v_show_1 c_l_rows_1_ 1
     v_show_1 c_l_rows_11_ 1
     v_show_1 c_l_rows_12_ 1
     v_show_1 c_u_budget_ 1
     v_show_2 c_l_rows_4_ 1
     v_show_2 c_l_rows_5_ 1
     v_show_2 c_l_rows_6_ 1
     v_show_2 c_u_budget_ 1
     v_missed_0 goal_objective 1
     v_missed_0 c_l_rows_7_ 1
     v_missed_1 goal_objective 1
     v_missed_1 c_l_rows_2_ 1
     v_missed_1 c_l_rows_3_ 1
     v_missed_1 c_l_rows_13_ 1
     v_missed_1 c_l_rows_14_ 1
     v_missed_2 goal_objective 1
     v_missed_2 c_l_rows_8_ 1
     v_missed_2 c_l_rows_9_ 1
     v_missed_2 c_l_rows_10_ 1
     v_survives_0 c_l_rows_0_ 1
     v_survives_0 c_l_rows_2_ -1
     v_survives_1 c_l_rows_1_ 1
     v_survives_1 c_l_rows_3_ -1
     v_survives_2 c_l_rows_4_ 1
     v_survives_2 c_l_rows_7_ -1
     v_survives_2 c_l_rows_8_ -1
     v_survives_3 c_l_rows_5_ 1
     v_survives_3 c_l_rows_9_ -1
     v_survives_4 c_l_rows_6_ 1
     v_survives_4 c_l_rows_10_ -1
     v_survives_5 c_l_rows_11_ 1
     v_survives_5 c_l_rows_13_ -1
     v_survives_6 c_l_rows_12_ 1
     v_survives_6 c_l_rows_14_ -1
RHS
     RHS c_l_rows_0_ 1
     RHS c_l_rows_1_ 1
     RHS c_l_rows_2_ 0
     RHS c_l_rows_3_ 0
     RHS c_l_rows_4_ 1
     RHS c_l_rows_5_ 1
     RHS c_l_rows_6_ 1
     RHS c_l_rows_7_ 0
     RHS c_l_rows_8_ 0
     RHS c_l_rows_9_ 0
     RHS c_l_rows_10_ 0
     RHS c_l_rows_11_ 1
     RHS c_l_rows_12_ 1
     RHS c_l_rows_13_ 0
     RHS c_l_rows_14_ 0
     RHS c_u_budget_ 1
BOUNDS
 BV BOUND v_show_0
 BV BOUND v_show_1
 BV BOUND v_show_2
 LO BOUND v_missed_0 0
 UP BOUND v_missed_0 1
 LO BOUND v_missed_1 0
 UP BOUND v_missed_1 1
 LO BOUND v_missed_2 0
 UP BOUND v_missed_2 1
 LO BOUND v_survives_0 0
 UP BOUND v_survives_0 1
 LO BOUND v_survives_1 0
 UP BOUND v_survives_1 1
 LO BOUND v_survives_2 0
 UP BOUND v_survives_2 1
 LO BOUND v_survives_3 0
 UP BOUND v_survives_3 1
 LO BOUND v_survives_4 0
 UP BOUND v_survives_4 1
 LO BOUND v_survives_5 0
 UP BOUND v_survives_5 1
 LO BOUND v_survives_6 0
 UP BOUND v_survives_6 1
ENDATA
