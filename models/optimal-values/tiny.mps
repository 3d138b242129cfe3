* optimal-values. The optimum is the optimal policy's expected return.
* v_value_0: the value of state '0-3'
* v_value_1: the value of state '0-4'
* v_value_2: the value of state '0-5'
* v_value_3: the value of state '0-6'
* v_value_4: the value of state '3-0'
* v_value_5: the value of state '3-3'
* v_value_6: the value of state '3-4'
* v_value_7: the value of state '3-5'
* v_value_8: the value of state '3-6'
* v_value_9: the value of state '4-0'
* v_value_10: the value of state '4-3'
* v_value_11: the value of state '4-4'
* v_value_12: the value of state '4-5'
* v_value_13: the value of state '4-6'
* v_value_14: the value of state '5-0'
* v_value_15: the value of state '5-3'
* v_value_16: the value of state '5-4'
* v_value_17: the value of state '5-5'
* v_value_18: the value of state '5-6'
* v_value_19: the value of state '6-0'
* v_value_20: the value of state '6-3'
* v_value_21: the value of state '6-4'
* v_value_22: the value of state '6-5'
* v_value_23: the value of state '6-6'
* goal_objective: objective
* c_l_bellman_0_: 'slot 1' in state '0-3'
* c_l_bellman_1_: 'slot 2' in state '0-3'
* c_l_bellman_2_: 'slot 1' in state '0-4'
* c_l_bellman_3_: 'slot 2' in state '0-4'
* c_l_bellman_4_: 'slot 1' in state '0-5'
* c_l_bellman_5_: 'slot 2' in state '0-5'
* c_l_bellman_6_: 'slot 1' in state '0-6'
* c_l_bellman_7_: 'slot 2' in state '0-6'
* c_l_bellman_8_: 'slot 1' in state '3-0'
* c_l_bellman_9_: 'slot 2' in state '3-0'
* c_l_bellman_10_: 'slot 1' in state '3-3'
* c_l_bellman_11_: 'slot 2' in state '3-3'
* c_l_bellman_12_: 'slot 1' in state '3-4'
* c_l_bellman_13_: 'slot 2' in state '3-4'
* c_l_bellman_14_: 'slot 1' in state '3-5'
* c_l_bellman_15_: 'slot 2' in state '3-5'
* c_l_bellman_16_: 'slot 1' in state '3-6'
* c_l_bellman_17_: 'slot 2' in state '3-6'
* c_l_bellman_18_: 'slot 1' in state '4-0'
* c_l_bellman_19_: 'slot 2' in state '4-0'
* c_l_bellman_20_: 'slot 1' in state '4-3'
* c_l_bellman_21_: 'slot 2' in state '4-3'
* c_l_bellman_22_: 'slot 1' in state '4-4'
* c_l_bellman_23_: 'slot 2' in state '4-4'
* c_l_bellman_24_: 'slot 1' in state '4-5'
* c_l_bellman_25_: 'slot 2' in state '4-5'
* c_l_bellman_26_: 'slot 1' in state '4-6'
* c_l_bellman_27_: 'slot 2' in state '4-6'
* c_l_bellman_28_: 'slot 1' in state '5-0'
* c_l_bellman_29_: 'slot 2' in state '5-0'
* c_l_bellman_30_: 'slot 1' in state '5-3'
* c_l_bellman_31_: 'slot 2' in state '5-3'
* c_l_bellman_32_: 'slot 1' in state '5-4'
* c_l_bellman_33_: 'slot 2' in state '5-4'
* c_l_bellman_34_: 'slot 1' in state '5-5'
* c_l_bellman_35_: 'slot 2' in state '5-5'
* c_l_bellman_36_: 'slot 1' in state '5-6'
* c_l_bellman_37_: 'slot 2' in state '5-6'
* c_l_bellman_38_: 'slot 1' in state '6-0'
* c_l_bellman_39_: 'slot 2' in state '6-0'
* c_l_bellman_40_: 'slot 1' in state '6-3'
* c_l_bellman_41_: 'slot 2' in state '6-3'
* c_l_bellman_42_: 'slot 1' in state '6-4'
* c_l_bellman_43_: 'slot 2' in state '6-4'
* c_l_bellman_44_: 'slot 1' in state '6-5'
* c_l_bellman_45_: 'slot 2' in state '6-5'
* c_l_bellman_46_: 'slot 1' in state '6-6'
* c_l_bellman_47_: 'slot 2' in state '6-6'
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME diamonds-2-optimal-values FREE
ROWS
 N  goal_objective
 G  c_l_bellman_0_
 G  c_l_bellman_1_
 G  c_l_bellman_2_
 G  c_l_bellman_3_
 G  c_l_bellman_4_
 G  c_l_bellman_5_
 G  c_l_bellman_6_
 G  c_l_bellman_7_
 G  c_l_bellman_8_
 G  c_l_bellman_9_
 G  c_l_bellman_10_
 G  c_l_bellman_11_
 G  c_l_bellman_12_
 G  c_l_bellman_13_
 G  c_l_bellman_14_
 G  c_l_bellman_15_
 G  c_l_bellman_16_
 G  c_l_bellman_17_
 G  c_l_bellman_18_
 G  c_l_bellman_19_
 G  c_l_bellman_20_
 G  c_l_bellman_21_
 G  c_l_bellman_22_
 G  c_l_bellman_23_
 G  c_l_bellman_24_
 G  c_l_bellman_25_
 G  c_l_bellman_26_
 G  c_l_bellman_27_
 G  c_l_bellman_28_
 G  c_l_bellman_29_
 G  c_l_bellman_30_
 G  c_l_bellman_31_
 G  c_l_bellman_32_
 G  c_l_bellman_33_
 G  c_l_bellman_34_
 G  c_l_bellman_35_
 G  c_l_bellman_36_
 G  c_l_bellman_37_
 G  c_l_bellman_38_
 G  c_l_bellman_39_
 G  c_l_bellman_40_
 G  c_l_bellman_41_
 G  c_l_bellman_42_
 G  c_l_bellman_43_
 G  c_l_bellman_44_
 G  c_l_bellman_45_
 G  c_l_bellman_46_
 G  c_l_bellman_47_
COLUMNS
     v_value_0 goal_objective 0.041666666666666664
     v_value_0 c_l_bellman_0_ 0.099999999999999978
     v_value_0 c_l_bellman_1_ 1
     v_value_0 c_l_bellman_20_ -0.90000000000000002
     v_value_0 c_l_bellman_30_ -0.90000000000000002
     v_value_0 c_l_bellman_40_ -0.90000000000000002
     v_value_1 goal_objective 0.041666666666666664
     v_value_1 c_l_bellman_2_ 0.099999999999999978
     v_value_1 c_l_bellman_3_ 1
     v_value_1 c_l_bellman_32_ -0.90000000000000002
     v_value_1 c_l_bellman_42_ -0.90000000000000002
     v_value_2 goal_objective 0.041666666666666664
     v_value_2 c_l_bellman_4_ 0.099999999999999978
     v_value_2 c_l_bellman_5_ 1
     v_value_2 c_l_bellman_44_ -0.90000000000000002
     v_value_3 goal_objective 0.041666666666666664
     v_value_3 c_l_bellman_6_ 0.099999999999999978
     v_value_3 c_l_bellman_7_ 1
     v_value_4 goal_objective 0.041666666666666664
     v_value_4 c_l_bellman_8_ 1
     v_value_4 c_l_bellman_9_ 0.099999999999999978
     v_value_4 c_l_bellman_11_ -0.90000000000000002
     v_value_4 c_l_bellman_13_ -0.90000000000000002
     v_value_4 c_l_bellman_15_ -0.90000000000000002
     v_value_4 c_l_bellman_17_ -0.90000000000000002
     v_value_5 goal_objective 0.041666666666666664
     v_value_5 c_l_bellman_10_ 0.099999999999999978
     v_value_5 c_l_bellman_11_ 1
     v_value_6 goal_objective 0.041666666666666664
     v_value_6 c_l_bellman_12_ 0.099999999999999978
     v_value_6 c_l_bellman_13_ 1
     v_value_7 goal_objective 0.041666666666666664
     v_value_7 c_l_bellman_14_ 0.099999999999999978
     v_value_7 c_l_bellman_15_ 1
     v_value_8 goal_objective 0.041666666666666664
     v_value_8 c_l_bellman_16_ 0.099999999999999978
     v_value_8 c_l_bellman_17_ 1
     v_value_9 goal_objective 0.041666666666666664
     v_value_9 c_l_bellman_18_ 1
     v_value_9 c_l_bellman_19_ 0.099999999999999978
     v_value_9 c_l_bellman_23_ -0.90000000000000002
     v_value_9 c_l_bellman_25_ -0.90000000000000002
     v_value_9 c_l_bellman_27_ -0.90000000000000002
     v_value_10 goal_objective 0.041666666666666664
     v_value_10 c_l_bellman_20_ 1
     v_value_10 c_l_bellman_21_ 0.099999999999999978
     v_value_11 goal_objective 0.041666666666666664
     v_value_11 c_l_bellman_22_ 0.099999999999999978
     v_value_11 c_l_bellman_23_ 1
     v_value_12 goal_objective 0.041666666666666664
     v_value_12 c_l_bellman_24_ 0.099999999999999978
     v_value_12 c_l_bellman_25_ 1
     v_value_13 goal_objective 0.041666666666666664
     v_value_13 c_l_bellman_26_ 0.099999999999999978
     v_value_13 c_l_bellman_27_ 1
     v_value_14 goal_objective 0.041666666666666664
     v_value_14 c_l_bellman_28_ 1
     v_value_14 c_l_bellman_29_ 0.099999999999999978
     v_value_14 c_l_bellman_35_ -0.90000000000000002
     v_value_14 c_l_bellman_37_ -0.90000000000000002
     v_value_15 goal_objective 0.041666666666666664
     v_value_15 c_l_bellman_30_ 1
     v_value_15 c_l_bellman_31_ 0.099999999999999978
     v_value_16 goal_objective 0.041666666666666664
     v_value_16 c_l_bellman_32_ 1
     v_value_16 c_l_bellman_33_ 0.099999999999999978
     v_value_17 goal_objective 0.041666666666666664
     v_value_17 c_l_bellman_34_ 0.099999999999999978
     v_value_17 c_l_bellman_35_ 1
     v_value_18 goal_objective 0.041666666666666664
     v_value_18 c_l_bellman_36_ 0.099999999999999978
     v_value_18 c_l_bellman_37_ 1
     v_value_19 goal_objective 0.041666666666666664
     v_value_19 c_l_bellman_38_ 1
     v_value_19 c_l_bellman_39_ 0.099999999999999978
     v_value_19 c_l_bellman_47_ -0.90000000000000002
     v_value_20 goal_objective 0.041666666666666664
     v_value_20 c_l_bellman_40_ 1
     v_value_20 c_l_bellman_41_ 0.099999999999999978
     v_value_21 goal_objective 0.041666666666666664
     v_value_21 c_l_bellman_42_ 1
     v_value_21 c_l_bellman_43_ 0.099999999999999978
     v_value_22 goal_objective 0.041666666666666664
     v_value_22 c_l_bellman_44_ 1
     v_value_22 c_l_bellman_45_ 0.099999999999999978
     v_value_23 goal_objective 0.041666666666666664
     v_value_23 c_l_bellman_46_ 0.099999999999999978
     v_value_23 c_l_bellman_47_ 1
RHS
     RHS c_l_bellman_0_ -2
     RHS c_l_bellman_1_ -1
     RHS c_l_bellman_2_ -2
     RHS c_l_bellman_3_ -1
     RHS c_l_bellman_4_ -2
     RHS c_l_bellman_5_ -1
     RHS c_l_bellman_6_ -2
     RHS c_l_bellman_7_ -1
     RHS c_l_bellman_8_ -1
     RHS c_l_bellman_9_ -2
     RHS c_l_bellman_10_ -2
     RHS c_l_bellman_11_ -1
     RHS c_l_bellman_12_ -2
     RHS c_l_bellman_13_ -1
     RHS c_l_bellman_14_ -2
     RHS c_l_bellman_15_ -1
     RHS c_l_bellman_16_ -2
     RHS c_l_bellman_17_ -1
     RHS c_l_bellman_18_ -1
     RHS c_l_bellman_19_ -2
     RHS c_l_bellman_20_ -1
     RHS c_l_bellman_21_ -2
     RHS c_l_bellman_22_ -2
     RHS c_l_bellman_23_ -1
     RHS c_l_bellman_24_ -2
     RHS c_l_bellman_25_ -1
     RHS c_l_bellman_26_ -2
     RHS c_l_bellman_27_ -1
     RHS c_l_bellman_28_ -1
     RHS c_l_bellman_29_ -2
     RHS c_l_bellman_30_ -1
     RHS c_l_bellman_31_ -2
     RHS c_l_bellman_32_ -1
     RHS c_l_bellman_33_ -2
     RHS c_l_bellman_34_ -2
     RHS c_l_bellman_35_ -1
     RHS c_l_bellman_36_ -2
     RHS c_l_bellman_37_ -1
     RHS c_l_bellman_38_ -1
     RHS c_l_bellman_39_ -2
     RHS c_l_bellman_40_ -1
     RHS c_l_bellman_41_ -2
     RHS c_l_bellman_42_ -1
     RHS c_l_bellman_43_ -2
     RHS c_l_bellman_44_ -1
     RHS c_l_bellman_45_ -2
     RHS c_l_bellman_46_ -2
     RHS c_l_bellman_47_ -1
BOUNDS
 FR BOUND v_value_0
 FR BOUND v_value_1
 FR BOUND v_value_2
 FR BOUND v_value_3
 FR BOUND v_value_4
 FR BOUND v_value_5
 FR BOUND v_value_6
 FR BOUND v_value_7
 FR BOUND v_value_8
 FR BOUND v_value_9
 FR BOUND v_value_10
 FR BOUND v_value_11
 FR BOUND v_value_12
 FR BOUND v_value_13
 FR BOUND v_value_14
 FR BOUND v_value_15
 FR BOUND v_value_16
 FR BOUND v_value_17
 FR BOUND v_value_18
 FR BOUND v_value_19
 FR BOUND v_value_20
 FR BOUND v_value_21
 FR BOUND v_value_22
 FR BOUND v_value_23
ENDATA
