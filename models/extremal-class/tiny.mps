* extremal-class. The optimum is the number of concepts in the class.
* v_keep_0: the class has '{}'
* v_keep_1: the class has '{1}'
* v_keep_2: the class has '{2}'
* v_keep_3: the class has '{1,2}'
* v_hard_0: '{}' has no small teaching set
* v_hard_1: '{1}' has no small teaching set
* v_hard_2: '{2}' has no small teaching set
* v_hard_3: '{1,2}' has no small teaching set
* goal_objective: objective
* c_u_hardiskept_0_: hard_is_kept[0]
* c_u_hardiskept_1_: hard_is_kept[1]
* c_u_hardiskept_2_: hard_is_kept[2]
* c_u_hardiskept_3_: hard_is_kept[3]
* c_l_somehard_: some_hard
* c_u_tdrivals_0_1_: td_rivals[0,1]
* c_u_tdrivals_0_2_: td_rivals[0,2]
* c_u_tdrivals_1_1_: td_rivals[1,1]
* c_u_tdrivals_1_2_: td_rivals[1,2]
* c_u_tdrivals_2_1_: td_rivals[2,1]
* c_u_tdrivals_2_2_: td_rivals[2,2]
* c_u_tdrivals_3_1_: td_rivals[3,1]
* c_u_tdrivals_3_2_: td_rivals[3,2]
* c_l_enough_: enough
* c_u_fewenough_: few_enough
* c_l_anchor_: anchor
* c_l_largestimage_0_: largest_image[0]
* c_l_largestimage_1_: largest_image[1]
* c_l_largestimage_2_: largest_image[2]
* c_l_largestimage_3_: largest_image[3]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME powerset-2-extremal-class FREE
ROWS
 N  goal_objective
 L  c_u_hardiskept_0_
 L  c_u_hardiskept_1_
 L  c_u_hardiskept_2_
 L  c_u_hardiskept_3_
 G  c_l_somehard_
 L  c_u_tdrivals_0_1_
 L  c_u_tdrivals_0_2_
 L  c_u_tdrivals_1_1_
 L  c_u_tdrivals_1_2_
 L  c_u_tdrivals_2_1_
 L  c_u_tdrivals_2_2_
 L  c_u_tdrivals_3_1_
 L  c_u_tdrivals_3_2_
 G  c_l_enough_
 L  c_u_fewenough_
 G  c_l_anchor_
 G  c_l_largestimage_0_
 G  c_l_largestimage_1_
 G  c_l_largestimage_2_
 G  c_l_largestimage_3_
COLUMNS
     v_keep_0 goal_objective 1
     v_keep_0 c_u_hardiskept_0_ -1
     v_keep_0 c_u_tdrivals_1_2_ -1
     v_keep_0 c_u_tdrivals_2_1_ -1
     v_keep_0 c_l_enough_ 1
     v_keep_0 c_u_fewenough_ 1
     v_keep_1 goal_objective 1
     v_keep_1 c_u_hardiskept_1_ -1
     v_keep_1 c_u_tdrivals_0_2_ -1
     v_keep_1 c_u_tdrivals_3_1_ -1
     v_keep_1 c_l_enough_ 1
     v_keep_1 c_u_fewenough_ 1
     v_keep_2 goal_objective 1
     v_keep_2 c_u_hardiskept_2_ -1
     v_keep_2 c_u_tdrivals_0_1_ -1
     v_keep_2 c_u_tdrivals_3_2_ -1
     v_keep_2 c_l_enough_ 1
     v_keep_2 c_u_fewenough_ 1
     v_keep_3 goal_objective 1
     v_keep_3 c_u_hardiskept_3_ -1
     v_keep_3 c_u_tdrivals_1_1_ -1
     v_keep_3 c_u_tdrivals_2_2_ -1
     v_keep_3 c_l_enough_ 1
     v_keep_3 c_u_fewenough_ 1
     v_hard_0 c_u_hardiskept_0_ 1
     v_hard_0 c_l_somehard_ 1
     v_hard_0 c_u_tdrivals_0_1_ 1
     v_hard_0 c_u_tdrivals_0_2_ 1
     v_hard_0 c_l_anchor_ 1
     v_hard_0 c_l_largestimage_1_ 2
     v_hard_0 c_l_largestimage_2_ 2
     v_hard_0 c_l_largestimage_3_ 2
     v_hard_1 c_u_hardiskept_1_ 1
     v_hard_1 c_l_somehard_ 1
     v_hard_1 c_u_tdrivals_1_1_ 1
     v_hard_1 c_u_tdrivals_1_2_ 1
     v_hard_1 c_l_largestimage_0_ 1
     v_hard_1 c_l_largestimage_1_ -2
     v_hard_1 c_l_largestimage_2_ 1
     v_hard_1 c_l_largestimage_3_ 1
     v_hard_2 c_u_hardiskept_2_ 1
     v_hard_2 c_l_somehard_ 1
     v_hard_2 c_u_tdrivals_2_1_ 1
     v_hard_2 c_u_tdrivals_2_2_ 1
     v_hard_2 c_l_largestimage_0_ -1
     v_hard_2 c_l_largestimage_1_ 1
     v_hard_2 c_l_largestimage_2_ -2
     v_hard_2 c_l_largestimage_3_ -1
     v_hard_3 c_u_hardiskept_3_ 1
     v_hard_3 c_l_somehard_ 1
     v_hard_3 c_u_tdrivals_3_1_ 1
     v_hard_3 c_u_tdrivals_3_2_ 1
     v_hard_3 c_l_largestimage_1_ -1
     v_hard_3 c_l_largestimage_2_ -1
     v_hard_3 c_l_largestimage_3_ -2
RHS
     RHS c_u_hardiskept_0_ 0
     RHS c_u_hardiskept_1_ 0
     RHS c_u_hardiskept_2_ 0
     RHS c_u_hardiskept_3_ 0
     RHS c_l_somehard_ 1
     RHS c_u_tdrivals_0_1_ 0
     RHS c_u_tdrivals_0_2_ 0
     RHS c_u_tdrivals_1_1_ 0
     RHS c_u_tdrivals_1_2_ 0
     RHS c_u_tdrivals_2_1_ 0
     RHS c_u_tdrivals_2_2_ 0
     RHS c_u_tdrivals_3_1_ 0
     RHS c_u_tdrivals_3_2_ 0
     RHS c_l_enough_ 3
     RHS c_u_fewenough_ 4
     RHS c_l_anchor_ 1
     RHS c_l_largestimage_0_ 0
     RHS c_l_largestimage_1_ 0
     RHS c_l_largestimage_2_ 0
     RHS c_l_largestimage_3_ 0
BOUNDS
 BV BOUND v_keep_0
 BV BOUND v_keep_1
 BV BOUND v_keep_2
 BV BOUND v_keep_3
 BV BOUND v_hard_0
 BV BOUND v_hard_1
 BV BOUND v_hard_2
 BV BOUND v_hard_3
ENDATA
