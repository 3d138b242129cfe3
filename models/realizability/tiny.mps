* realizability. The policy is realizable if the optimum is negative.
* v_weight_0: the weight of feature 'slot', times 1.0
* v_weight_1: the weight of feature 'edges', times 6.0
* v_margin: the least product of the weight with a scaled difference
* goal_objective: objective
* c_l_fits_0_: prefer 'slot 2' over 'slot 1' in state '0-3'
* c_l_fits_1_: prefer 'slot 2' over 'slot 1' in state '0-4'
* c_l_fits_2_: prefer 'slot 2' over 'slot 1' in state '0-5'
* c_l_fits_3_: prefer 'slot 2' over 'slot 1' in state '0-6'
* c_l_fits_4_: prefer 'slot 1' over 'slot 2' in state '3-0'
* c_l_fits_5_: prefer 'slot 2' over 'slot 1' in state '3-3'
* c_l_fits_6_: prefer 'slot 2' over 'slot 1' in state '3-4'
* c_l_fits_7_: prefer 'slot 2' over 'slot 1' in state '3-5'
* c_l_fits_8_: prefer 'slot 1' over 'slot 2' in state '4-0'
* c_l_fits_9_: prefer 'slot 1' over 'slot 2' in state '4-3'
* c_l_fits_10_: prefer 'slot 1' over 'slot 2' in state '5-0'
* c_l_fits_11_: prefer 'slot 1' over 'slot 2' in state '5-3'
* c_l_fits_12_: prefer 'slot 1' over 'slot 2' in state '6-0'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME diamonds-2-realizability FREE
ROWS
 N  goal_objective
 G  c_l_fits_0_
 G  c_l_fits_1_
 G  c_l_fits_2_
 G  c_l_fits_3_
 G  c_l_fits_4_
 G  c_l_fits_5_
 G  c_l_fits_6_
 G  c_l_fits_7_
 G  c_l_fits_8_
 G  c_l_fits_9_
 G  c_l_fits_10_
 G  c_l_fits_11_
 G  c_l_fits_12_
COLUMNS
     v_weight_0 c_l_fits_0_ 1
     v_weight_0 c_l_fits_1_ 1
     v_weight_0 c_l_fits_2_ 1
     v_weight_0 c_l_fits_3_ 1
     v_weight_0 c_l_fits_4_ -1
     v_weight_0 c_l_fits_5_ 1
     v_weight_0 c_l_fits_6_ 1
     v_weight_0 c_l_fits_7_ 1
     v_weight_0 c_l_fits_8_ -1
     v_weight_0 c_l_fits_9_ -1
     v_weight_0 c_l_fits_10_ -1
     v_weight_0 c_l_fits_11_ -1
     v_weight_0 c_l_fits_12_ -1
     v_weight_1 c_l_fits_0_ 0.5
     v_weight_1 c_l_fits_1_ 0.66666666666666663
     v_weight_1 c_l_fits_2_ 0.83333333333333337
     v_weight_1 c_l_fits_3_ 1
     v_weight_1 c_l_fits_4_ 0.5
     v_weight_1 c_l_fits_6_ 0.16666666666666666
     v_weight_1 c_l_fits_7_ 0.33333333333333331
     v_weight_1 c_l_fits_8_ 0.66666666666666663
     v_weight_1 c_l_fits_9_ 0.16666666666666666
     v_weight_1 c_l_fits_10_ 0.83333333333333337
     v_weight_1 c_l_fits_11_ 0.33333333333333331
     v_weight_1 c_l_fits_12_ 1
     v_margin goal_objective -1
     v_margin c_l_fits_0_ -1
     v_margin c_l_fits_1_ -1
     v_margin c_l_fits_2_ -1
     v_margin c_l_fits_3_ -1
     v_margin c_l_fits_4_ -1
     v_margin c_l_fits_5_ -1
     v_margin c_l_fits_6_ -1
     v_margin c_l_fits_7_ -1
     v_margin c_l_fits_8_ -1
     v_margin c_l_fits_9_ -1
     v_margin c_l_fits_10_ -1
     v_margin c_l_fits_11_ -1
     v_margin c_l_fits_12_ -1
RHS
     RHS c_l_fits_0_ 0
     RHS c_l_fits_1_ 0
     RHS c_l_fits_2_ 0
     RHS c_l_fits_3_ 0
     RHS c_l_fits_4_ 0
     RHS c_l_fits_5_ 0
     RHS c_l_fits_6_ 0
     RHS c_l_fits_7_ 0
     RHS c_l_fits_8_ 0
     RHS c_l_fits_9_ 0
     RHS c_l_fits_10_ 0
     RHS c_l_fits_11_ 0
     RHS c_l_fits_12_ 0
BOUNDS
 LO BOUND v_weight_0 -1
 UP BOUND v_weight_0 1
 LO BOUND v_weight_1 -1
 UP BOUND v_weight_1 1
 LO BOUND v_margin 0
 UP BOUND v_margin 1
ENDATA
