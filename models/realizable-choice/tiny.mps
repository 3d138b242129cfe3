* realizable-choice. Some optimal policy is realizable if the optimum is negat
*     ive.
* v_weight_0: the weight of feature 0, times 3.0
* v_weight_1: the weight of feature 1, times 2.598076211353316
* v_weight_2: the weight of feature 2, times 3.0
* v_margin: margin
* v_take_0: take 4 in state 2
* v_take_1: take 4 in state 3
* goal_objective: objective
* c_l_fits_0_: fits[0]
* c_l_fits_1_: fits[1]
* c_l_fits_2_: fits[2]
* c_l_fits_3_: fits[3]
* c_l_fits_4_: fits[4]
* c_l_fits_5_: fits[5]
* c_e_one_0_: one[0]
* c_e_one_1_: one[1]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME tower-3-realizable-choice FREE
ROWS
 N  goal_objective
 G  c_l_fits_0_
 G  c_l_fits_1_
 G  c_l_fits_2_
 G  c_l_fits_3_
 G  c_l_fits_4_
 G  c_l_fits_5_
 E  c_e_one_0_
 E  c_e_one_1_
COLUMNS
     v_weight_0 c_l_fits_0_ -1
     v_weight_0 c_l_fits_1_ 1
     v_weight_0 c_l_fits_2_ -1
     v_weight_0 c_l_fits_3_ -0.49999999999999978
     v_weight_0 c_l_fits_4_ -0.50000000000000044
     v_weight_0 c_l_fits_5_ 1
     v_weight_1 c_l_fits_3_ 1
     v_weight_1 c_l_fits_4_ -0.99999999999999967
     v_weight_2 c_l_fits_0_ 1
     v_weight_2 c_l_fits_1_ 1
     v_weight_2 c_l_fits_2_ 1
     v_weight_2 c_l_fits_3_ 1
     v_weight_2 c_l_fits_4_ 1
     v_weight_2 c_l_fits_5_ 1
     v_margin goal_objective -1
     v_margin c_l_fits_0_ -1
     v_margin c_l_fits_1_ -1
     v_margin c_l_fits_2_ -1
     v_margin c_l_fits_3_ -1
     v_margin c_l_fits_4_ -1
     v_margin c_l_fits_5_ -1
     v_take_0 c_l_fits_0_ -2.0009999999999999
     v_take_0 c_l_fits_1_ -2.0009999999999999
     v_take_0 c_l_fits_2_ -2.0009999999999999
     v_take_0 c_e_one_0_ 1
     v_take_1 c_l_fits_3_ -2.5009999999999999
     v_take_1 c_l_fits_4_ -2.5009999999999999
     v_take_1 c_l_fits_5_ -2.0009999999999999
     v_take_1 c_e_one_1_ 1
RHS
     RHS c_l_fits_0_ -2.0009999999999999
     RHS c_l_fits_1_ -2.0009999999999999
     RHS c_l_fits_2_ -2.0009999999999999
     RHS c_l_fits_3_ -2.5009999999999999
     RHS c_l_fits_4_ -2.5009999999999999
     RHS c_l_fits_5_ -2.0009999999999999
     RHS c_e_one_0_ 1
     RHS c_e_one_1_ 1
BOUNDS
 LO BOUND v_weight_0 -1
 UP BOUND v_weight_0 1
 LO BOUND v_weight_1 -1
 UP BOUND v_weight_1 1
 LO BOUND v_weight_2 -1
 UP BOUND v_weight_2 1
 LO BOUND v_margin 0
 UP BOUND v_margin 0.001
 BV BOUND v_take_0
 BV BOUND v_take_1
ENDATA
