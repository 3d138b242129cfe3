* extreme-ray. The direction is extreme if the optimum is negative.
* v_weight_0: the weight of feature 0, times 3.0
* v_weight_1: the weight of feature 1, times 2.598076211353316
* v_weight_2: the weight of feature 2, times 3.0
* goal_objective: tests 4 over 1 in state 2
* c_l_fits_0_: prefer 4 over 2 in state 2
* c_l_fits_1_: prefer 4 over 1 in state 3
* c_l_fits_2_: prefer 4 over 2 in state 3
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-3-extreme-ray FREE
ROWS
 N  goal_objective
 G  c_l_fits_0_
 G  c_l_fits_1_
 G  c_l_fits_2_
COLUMNS
     v_weight_0 goal_objective -1
     v_weight_0 c_l_fits_0_ 1
     v_weight_0 c_l_fits_1_ -0.49999999999999978
     v_weight_0 c_l_fits_2_ -0.50000000000000044
     v_weight_1 c_l_fits_1_ 1
     v_weight_1 c_l_fits_2_ -0.99999999999999967
     v_weight_2 goal_objective 1
     v_weight_2 c_l_fits_0_ 1
     v_weight_2 c_l_fits_1_ 1
     v_weight_2 c_l_fits_2_ 1
RHS
     RHS c_l_fits_0_ 0
     RHS c_l_fits_1_ 0
     RHS c_l_fits_2_ 0
BOUNDS
 LO BOUND v_weight_0 -1
 UP BOUND v_weight_0 1
 LO BOUND v_weight_1 -1
 UP BOUND v_weight_1 1
 LO BOUND v_weight_2 -1
 UP BOUND v_weight_2 1
ENDATA
